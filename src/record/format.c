// SPDX-License-Identifier: GPL-2.0-only
#include "record/format.h"

#include <endian.h>

struct stored_header {
	char magic[4];
	uint8_t major, minor, stream, unused;
	uint32_t sequence, payload_size;
	uint64_t first, last, watermark;
	uint32_t checksum;
} __attribute__((packed));

_Static_assert(sizeof(struct stored_header) == CHUNK_HEADER_SIZE, "the format fixes this size");

/* FNV-1a of the rest of the header. zstd checks the payload. */
static uint32_t checksum_of(const struct stored_header *stored)
{
	const uint8_t *bytes = (const uint8_t *)stored;
	uint32_t hash = 2166136261U;

	for (size_t i = 0; i < sizeof(*stored) - sizeof(stored->checksum); i++)
		hash = (hash ^ bytes[i]) * 16777619U;
	return htole32(hash);
}

void chunk_header_encode(const struct chunk_header *header, uint8_t bytes[CHUNK_HEADER_SIZE])
{
	struct stored_header stored = {
		.major = header->major,
		.minor = header->minor,
		.stream = header->stream,
		.sequence = htole32(header->sequence),
		.payload_size = htole32(header->payload_size),
		.first = htole64(header->first),
		.last = htole64(header->last),
		.watermark = htole64(header->watermark),
	};

	memcpy(stored.magic, CHUNK_MAGIC, sizeof(stored.magic));
	stored.checksum = checksum_of(&stored);
	memcpy(bytes, &stored, sizeof(stored));
}

bool chunk_header_decode(struct chunk_header *header, const uint8_t bytes[CHUNK_HEADER_SIZE])
{
	struct stored_header stored;

	memcpy(&stored, bytes, sizeof(stored));
	*header = (struct chunk_header){
		.major = stored.major,
		.minor = stored.minor,
		.stream = stored.stream,
		.sequence = le32toh(stored.sequence),
		.payload_size = le32toh(stored.payload_size),
		.first = le64toh(stored.first),
		.last = le64toh(stored.last),
		.watermark = le64toh(stored.watermark),
	};
	return !memcmp(stored.magic, CHUNK_MAGIC, sizeof(stored.magic)) &&
	       stored.checksum == checksum_of(&stored);
}
