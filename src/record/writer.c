// SPDX-License-Identifier: GPL-2.0-only
#include "record/writer.h"

#include <errno.h>
#include <zstd.h>

#define SECTION_FULL (96 * 1024UL)
#define SECTION_ROOM (SECTION_FULL + PP_RECORD_TEXTS * (MAX_TEXT_BYTES + 1UL) + 256)
#define CHUNK_ROOM (CHUNK_HEADER_SIZE + SECTION_COUNT * ZSTD_COMPRESSBOUND(SECTION_ROOM))

struct chunk {
	uint8_t *end[SECTION_COUNT];
	uint64_t first, last;
	size_t records;
	struct time_slot slots[TIME_SLOTS];
	uint8_t section[SECTION_COUNT][SECTION_ROOM];
};

struct writer {
	int fd;
	int error;
	uint32_t sequence;
	uint64_t bytes;
	ZSTD_CCtx *compressor;
	struct chunk chunks[STREAM_COUNT];
	uint8_t output[CHUNK_ROOM];
};

static void reset_chunk(struct chunk *chunk)
{
	for (int i = 0; i < SECTION_COUNT; i++)
		chunk->end[i] = chunk->section[i];
	chunk->first = UINT64_MAX;
	chunk->last = 0;
	chunk->records = 0;
	memset(chunk->slots, 0, sizeof(chunk->slots));
}

static size_t section_size(const struct chunk *chunk, enum section section)
{
	return chunk->end[section] - chunk->section[section];
}

struct writer *writer_new(int fd)
{
	struct writer *writer = xcalloc(1, sizeof(*writer));

	writer->fd = fd;
	writer->compressor = ZSTD_createCCtx();
	if (!writer->compressor) {
		writer->error = ENOMEM;
	} else {
		ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, 1);
		ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, 1);
	}
	for (int i = 0; i < STREAM_COUNT; i++)
		reset_chunk(&writer->chunks[i]);
	return writer;
}

static void write_output(struct writer *writer, size_t size)
{
	writer->error = writer->error ?: write_whole(writer->fd, writer->output, size);
	writer->bytes += size;
}

/* Measured times never pack this well, but the even steps of an imported log can. */
static size_t least_size(const struct chunk *chunk)
{
	size_t weight = chunk->records * RECORD_WEIGHT;

	for (int i = 0; i < SECTION_COUNT; i++)
		weight += section_size(chunk, i);
	return CHUNK_HEADER_SIZE + howmany(weight, MAX_EXPANSION);
}

static void write_chunk(struct writer *writer, enum stream stream, uint64_t watermark)
{
	struct chunk *chunk = &writer->chunks[stream];
	struct chunk_header header = { .major = FORMAT_MAJOR,
				       .minor = FORMAT_MINOR,
				       .stream = stream,
				       .watermark = watermark };
	size_t size = CHUNK_HEADER_SIZE;
	bool empty = !section_size(chunk, SECTION_FIELDS);

	if (empty && !watermark)
		return;
	for (int i = 0; i < SECTION_COUNT && !empty && !writer->error; i++) {
		size_t frame =
			ZSTD_compress2(writer->compressor, writer->output + size, CHUNK_ROOM - size,
				       chunk->section[i], section_size(chunk, i));

		if (ZSTD_isError(frame))
			writer->error = ENOMEM;
		else
			size += frame;
	}
	while (size < least_size(chunk))
		writer->output[size++] = 0;
	header.sequence = writer->sequence++;
	header.payload_size = size - CHUNK_HEADER_SIZE;
	header.first = empty ? 0 : chunk->first;
	header.last = chunk->last;
	chunk_header_encode(&header, writer->output);
	write_output(writer, size);
	reset_chunk(chunk);
}

static void write_through(struct writer *writer, enum stream last, uint64_t watermark)
{
	for (enum stream stream = 0; stream <= last; stream++)
		write_chunk(writer, stream, stream == last ? watermark : 0);
}

void writer_flush(struct writer *writer, uint64_t watermark)
{
	enum stream last = STREAM_DETAIL;

	/* The watermark rides on the last chunk that has records. */
	while (last && !section_size(&writer->chunks[last], SECTION_FIELDS))
		last--;
	write_through(writer, last, watermark);
}

static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (uint8_t)value | 0x80;
	*at++ = (uint8_t)value;
	return at;
}

/* The low byte is noise. The rest is signed, as CPUs that share a slot take turns. */
static inline void put_step(struct chunk *chunk, uint64_t from, uint64_t to)
{
	int64_t step = (int64_t)(to - from);

	*chunk->end[SECTION_TIME_LOW]++ = (uint8_t)step;
	chunk->end[SECTION_TIME_HIGH] =
		put_varint(chunk->end[SECTION_TIME_HIGH], zigzag(step >> 8));
}

static enum timing put_times(struct chunk *chunk, const struct pp_record *record)
{
	struct time_slot *slot = &chunk->slots[record->cpu % TIME_SLOTS], last = *slot;
	uint64_t start = record->start ?: record->time;

	*slot = (struct time_slot){ start, record->time };
	chunk->first = MIN(chunk->first, start);
	chunk->last = MAX(chunk->last, record->time);
	if (start == last.start && record->time == last.time)
		return TIMING_REPEATS;
	if (start == last.time || start == record->time) {
		put_step(chunk, last.time, record->time);
		return start == last.time ? TIMING_CONTINUES : TIMING_INSTANT;
	}
	put_step(chunk, last.time, start);
	put_step(chunk, start, record->time);
	return TIMING_SPAN;
}

/* A byte says whether there is a text; then it follows, with its NUL. */
static uint8_t *put_text(uint8_t *at, const char *text)
{
	*at++ = text != NULL;
	if (!text)
		return at;
	at = mempcpy(at, text, strnlen(text, MAX_TEXT_BYTES));
	*at++ = '\0';
	return at;
}

void writer_add(struct writer *writer, const struct pp_record *record)
{
	enum stream stream = stream_of(record->kind);
	struct chunk *chunk = &writer->chunks[stream];
	unsigned int numbers = PP_RECORD_NUMBERS, texts = PP_RECORD_TEXTS;
	enum timing timing = put_times(chunk, record);
	uint8_t *at = chunk->end[SECTION_FIELDS];

	while (numbers && !record->number[numbers - 1])
		numbers--;
	while (texts && !record->text[texts - 1])
		texts--;
	*at++ = (uint8_t)record->kind;
	at = put_varint(at, timing | numbers << 2 | texts << 7);
	at = put_varint(at, record->cpu);
	for (unsigned int i = 0; i < numbers; i++)
		at = put_varint(at, record->number[i]);
	for (unsigned int i = 0; i < texts; i++)
		at = put_text(at, record->text[i]);
	chunk->end[SECTION_FIELDS] = at;
	chunk->records++;

	if (section_size(chunk, SECTION_FIELDS) >= SECTION_FULL ||
	    section_size(chunk, SECTION_TIME_HIGH) >= SECTION_FULL)
		write_through(writer, stream, 0);
}

uint64_t writer_bytes(const struct writer *writer)
{
	return writer->bytes;
}

int writer_error(const struct writer *writer)
{
	return writer->error;
}

int writer_close(struct writer *writer)
{
	int error = writer->error;

	if (close(writer->fd) && !error)
		error = errno;
	ZSTD_freeCCtx(writer->compressor);
	free(writer);
	return error;
}
