// SPDX-License-Identifier: GPL-2.0-only
#include "remote/unpacker.h"

bool unpacker_feed(struct unpacker *unpacker, const uint8_t *bytes, size_t size,
		   struct record_sink *sink)
{
	struct buffer *rest = &unpacker->rest;
	struct chunk_header header;

	unpacker->decoder = unpacker->decoder ?: decoder_new();
	buffer_add(rest, bytes, size);
	while (rest->size >= CHUNK_HEADER_SIZE) {
		if (!chunk_header_decode(&header, rest->bytes) || header.major > FORMAT_MAJOR ||
		    header.payload_size > MAX_PAYLOAD_BYTES)
			return false;
		if (rest->size - CHUNK_HEADER_SIZE < header.payload_size)
			break;
		if (header.payload_size &&
		    !decode_payload(unpacker->decoder, rest->bytes + CHUNK_HEADER_SIZE,
				    header.payload_size, sink))
			return false;
		if (header.watermark)
			sink->watermark(sink, header.watermark);
		buffer_drop(rest, CHUNK_HEADER_SIZE + header.payload_size);
	}
	return true;
}

void unpacker_release(struct unpacker *unpacker)
{
	if (unpacker->decoder)
		decoder_free(unpacker->decoder);
	buffer_release(&unpacker->rest);
}
