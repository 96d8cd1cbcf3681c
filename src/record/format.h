/* SPDX-License-Identifier: GPL-2.0-only */
/* The bytes of a recording, as powerprof-result(5) describes them. */
#ifndef RECORD_FORMAT_H
#define RECORD_FORMAT_H

#include "sdk/base.h"

#include <powerprof/record.h>

#define RECORDING_NAME "recording"
/* In place of a recording, in a folder that holds the results of several runs. */
#define RUNS_NAME "runs"
#define FORMAT_MAJOR 1
#define FORMAT_MINOR 1

#define CHUNK_MAGIC "PPRF"
#define CHUNK_HEADER_SIZE 44
#define MAX_TEXT_BYTES 16384
/* Limits that a reader enforces, several times what the writer makes. */
#define MAX_SECTION_BYTES (1U << 20)
#define MAX_PAYLOAD_BYTES (4 * MAX_SECTION_BYTES)
/*
 * So that a small file cannot fill the memory: what a chunk unpacks to, and a weight for each
 * record, may come to this many times its payload. The writer pads a chunk that would pass it.
 */
#define MAX_EXPANSION 512
#define RECORD_WEIGHT 128
#define FREE_EXPANSION_BYTES (64 << 20)

/* Written in this order, so that what a record refers to is always read before it. */
enum stream {
	STREAM_DESCRIPTIONS,
	STREAM_SAMPLES,
	STREAM_DETAIL,
	STREAM_COUNT,
};

/* Kept apart because they compress so differently: well, a little, and not at all. */
enum section {
	SECTION_FIELDS,
	SECTION_TIME_HIGH,
	SECTION_TIME_LOW,
	SECTION_COUNT,
};

/* How a record's times follow from those of the one before it. */
enum timing {
	TIMING_INSTANT,	  /* one step, to its time */
	TIMING_CONTINUES, /* starts at the last time; one step, to its end */
	TIMING_SPAN,	  /* two steps */
	TIMING_REPEATS,	  /* the same span again */
};

/* CPUs share these slots, by their number's remainder. */
#define TIME_SLOTS 64

struct time_slot {
	uint64_t start, time;
};

struct chunk_header {
	uint8_t major, minor, stream;
	uint32_t sequence;
	uint32_t payload_size;
	uint64_t first, last; /* the times that its records cover */
	uint64_t watermark;   /* if not 0, the recording is whole up to this time */
};

void chunk_header_encode(const struct chunk_header *header, uint8_t bytes[CHUNK_HEADER_SIZE]);
/* Fails unless the magic and the checksum are right. */
bool chunk_header_decode(struct chunk_header *header, const uint8_t bytes[CHUNK_HEADER_SIZE]);

static inline enum stream stream_of(uint32_t kind)
{
	return kind >= PP_RECORD_SLEEP	  ? STREAM_DETAIL
	       : kind >= PP_RECORD_SAMPLE ? STREAM_SAMPLES
					  : STREAM_DESCRIPTIONS;
}

static inline uint64_t zigzag(int64_t value)
{
	return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static inline int64_t unzigzag(uint64_t value)
{
	return (int64_t)(value >> 1 ^ -(value & 1));
}

static inline uint64_t double_to_bits(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static inline double double_from_bits(uint64_t bits)
{
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

/* Whatever takes records: from a reader, or straight from the collector. */
struct record_sink {
	/* An instant comes with "start" equal to "time". Texts last only for the call. */
	void (*record)(struct record_sink *sink, const struct pp_record *record);
	void (*watermark)(struct record_sink *sink, uint64_t time);
	/* Some records are missing at this point. */
	void (*damage)(struct record_sink *sink, uint64_t bytes);
	/* Optional: whether to unpack a chunk of detail that reaches up to "last". */
	bool (*wants_detail)(struct record_sink *sink, uint64_t last);
};

#endif
