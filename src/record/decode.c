// SPDX-License-Identifier: GPL-2.0-only
#include "record/decode.h"

#include <zstd.h>

struct cursor {
	const uint8_t *at, *end;
};

struct decoder {
	ZSTD_DCtx *decompressor;
	struct cursor cursors[SECTION_COUNT];
	bool overran;
	int64_t allowance; /* of unpacked bytes; what one chunk leaves goes to the next */
	struct time_slot slots[TIME_SLOTS];
	uint8_t sections[SECTION_COUNT][MAX_SECTION_BYTES];
};

struct decoder *decoder_new(void)
{
	struct decoder *decoder = xcalloc(1, sizeof(*decoder));

	decoder->decompressor = ZSTD_createDCtx();
	decoder->allowance = FREE_EXPANSION_BYTES;
	return decoder;
}

void decoder_free(struct decoder *decoder)
{
	ZSTD_freeDCtx(decoder->decompressor);
	free(decoder);
}

static inline uint8_t get_byte(struct decoder *decoder, enum section section)
{
	struct cursor *cursor = &decoder->cursors[section];

	if (cursor->at < cursor->end)
		return *cursor->at++;
	decoder->overran = true;
	return 0;
}

static inline uint64_t get_varint(struct decoder *decoder, enum section section)
{
	uint64_t value = 0;

	for (int shift = 0; shift < 64; shift += 7) {
		uint8_t byte = get_byte(decoder, section);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	decoder->overran = true;
	return 0;
}

static inline uint64_t get_step(struct decoder *decoder)
{
	uint64_t high = (uint64_t)unzigzag(get_varint(decoder, SECTION_TIME_HIGH));

	return high << 8 | get_byte(decoder, SECTION_TIME_LOW);
}

static const char *get_text(struct decoder *decoder)
{
	struct cursor *cursor = &decoder->cursors[SECTION_FIELDS];
	const uint8_t *text, *nul;

	if (!get_byte(decoder, SECTION_FIELDS))
		return NULL;
	text = cursor->at;
	nul = memchr(text, '\0', MIN(cursor->end - text, MAX_TEXT_BYTES + 1));
	if (!nul) {
		decoder->overran = true;
		return NULL;
	}
	cursor->at = nul + 1;
	return (const char *)text;
}

static void get_times(struct decoder *decoder, enum timing timing, struct pp_record *record)
{
	struct time_slot *slot = &decoder->slots[record->cpu % TIME_SLOTS];

	if (timing != TIMING_REPEATS) {
		slot->start = slot->time + (timing == TIMING_CONTINUES ? 0 : get_step(decoder));
		slot->time = slot->start + (timing == TIMING_INSTANT ? 0 : get_step(decoder));
	}
	record->start = slot->start;
	record->time = slot->time;
}

/* Fields past those that this version knows are read and dropped. */
static void get_record(struct decoder *decoder, struct pp_record *record)
{
	uint64_t shape, numbers, texts;

	*record = (struct pp_record){ .kind = get_byte(decoder, SECTION_FIELDS) };
	shape = get_varint(decoder, SECTION_FIELDS);
	numbers = shape >> 2 & 31;
	texts = shape >> 7 & 31;
	record->cpu = (uint32_t)get_varint(decoder, SECTION_FIELDS);
	get_times(decoder, shape & 3, record);
	for (uint64_t i = 0; i < numbers; i++) {
		uint64_t number = get_varint(decoder, SECTION_FIELDS);

		if (i < PP_RECORD_NUMBERS)
			record->number[i] = number;
	}
	for (uint64_t i = 0; i < texts; i++) {
		const char *text = get_text(decoder);

		if (i < PP_RECORD_TEXTS)
			record->text[i] = text;
	}
}

static bool unpack_sections(struct decoder *decoder, const uint8_t *payload, size_t size)
{
	for (int i = 0; i < SECTION_COUNT; i++) {
		size_t frame = ZSTD_findFrameCompressedSize(payload, size), length;

		if (ZSTD_isError(frame) || !decoder->decompressor)
			return false;
		length = ZSTD_decompressDCtx(decoder->decompressor, decoder->sections[i],
					     MIN(decoder->allowance, MAX_SECTION_BYTES), payload,
					     frame);
		if (ZSTD_isError(length))
			return false;
		decoder->allowance -= (int64_t)length;
		decoder->cursors[i] =
			(struct cursor){ decoder->sections[i], decoder->sections[i] + length };
		payload += frame;
		size -= frame;
	}
	return true;
}

bool decode_payload(struct decoder *decoder, const uint8_t *payload, size_t size,
		    struct record_sink *sink)
{
	const struct cursor *fields = &decoder->cursors[SECTION_FIELDS];
	struct pp_record record;

	decoder->allowance += MAX_EXPANSION * (int64_t)size;
	if (!unpack_sections(decoder, payload, size))
		return false;
	memset(decoder->slots, 0, sizeof(decoder->slots));
	decoder->overran = false;
	while (fields->at < fields->end) {
		get_record(decoder, &record);
		if (decoder->overran || record.cpu >= PP_MAX_CPUS ||
		    decoder->allowance < RECORD_WEIGHT)
			return false;
		decoder->allowance -= RECORD_WEIGHT;
		sink->record(sink, &record);
	}
	return true;
}
