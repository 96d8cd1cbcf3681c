// SPDX-License-Identifier: GPL-2.0-only
/* An input is what a chunk unpacks to: a byte for the length of each time section, then all three.
 */
#include "harness.h"
#include "record/decode.h"

#include <zstd.h>

static void touch_record(__attribute__((unused)) struct record_sink *sink,
			 const struct pp_record *record)
{
	REQUIRE(record->cpu < PP_MAX_CPUS && record->kind <= UINT8_MAX);
	for (int i = 0; i < PP_RECORD_TEXTS; i++)
		REQUIRE(!record->text[i] || strlen(record->text[i]) <= MAX_TEXT_BYTES);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct decoder *decoder;
	size_t room = SECTION_COUNT * ZSTD_compressBound(size), used = 0;
	size_t lengths[SECTION_COUNT];
	AUTO_FREE uint8_t *payload = NULL;

	if (size < 2 || size < 2U + data[0] + data[1])
		return 0;
	lengths[SECTION_TIME_HIGH] = data[0];
	lengths[SECTION_TIME_LOW] = data[1];
	lengths[SECTION_FIELDS] = size - 2 - data[0] - data[1];
	data += 2;
	payload = xcalloc(room, 1);
	for (int i = 0; i < SECTION_COUNT; data += lengths[i++])
		used += ZSTD_compress(payload + used, room - used, data, lengths[i], 1);
	decoder = decoder ?: decoder_new();
	decode_payload(decoder, payload, used, &(struct record_sink){ .record = touch_record });
	return 0;
}
