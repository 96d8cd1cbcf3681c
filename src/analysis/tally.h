/* SPDX-License-Identifier: GPL-2.0-only */
/* The sums for a stretch of time. Tallies of neighbouring stretches add up to that of both. */
#ifndef ANALYSIS_TALLY_H
#define ANALYSIS_TALLY_H

#include "sdk/hash.h"

/* Beside each: what tells its entries apart; then what their sums hold. */
enum tally_kind {
	TALLY_BUSY,    /* cpu; ns */
	TALLY_IDLE,    /* cpu, index (the state); ns, count (entries), value (exits) */
	TALLY_OFFLINE, /* cpu; ns */
	TALLY_WAKEUP,  /* cpu, subject (struct cause), index (1 for the app's); count */
	TALLY_RUN, /* cpu, subject (struct thread), index (1 for the app's); ns, count (wake-ups) */
	TALLY_REQUESTED, /* cpu, index (kHz); ns, value (kHz times seconds) */
	TALLY_ACHIEVED,	 /* cpu, index (kHz, rounded); value (busy seconds) */
	TALLY_COUNTER,	 /* subject (struct counter_info); ns (covered), value, peak */
	TALLY_CYCLES,	 /* subject (struct thread), index (the group of meters); value */
	TALLY_CODE, /* cpu, subject (struct thread), index (the stack); count, value (weighted) */
	TALLY_LOST, /* count */
	TALLY_SUSPEND, /* count, ns */
};

struct tally_key {
	uint16_t kind;
	uint16_t cpu;
	uint32_t index;
	union {
		const void *subject;
		uint64_t no_padding;
	};
};

/* A level's "value" is its integral over seconds. "peak" is a rate or a level, NAN if none. */
struct sums {
	uint64_t count, ns;
	double value, peak;
};

struct tally_entry {
	struct tally_key key;
	struct sums sums;
	struct {
		struct tally_entry *next;
	} hh; /* for hash_for_each() */
};

/* Every record is looked up here, so it has an index of its own: uthash's chains miss the cache. */
struct tally {
	struct tally_entry *entries; /* in the order in which they were added */
	struct tally_entry **slots;  /* open addressing, at most half full */
	uint32_t count, slot_count;
	struct tally_block *blocks;
};

static inline struct tally_key tally_key(enum tally_kind kind, unsigned int cpu, uint32_t index,
					 const void *subject)
{
	struct tally_key key = { .kind = kind, .cpu = cpu, .index = index, .no_padding = 0 };

	key.subject = subject;
	return key;
}

static inline size_t tally_count(const struct tally *tally)
{
	return tally->count;
}

/* Adds the entry if it is not there. */
struct sums *tally_at(struct tally *tally, struct tally_key key);
/* Empty sums if it is not there. */
struct sums tally_get(const struct tally *tally, struct tally_key key);
void sums_add(struct sums *sums, struct sums other);
void tally_add(struct tally *tally, const struct tally *other);
void tally_release(struct tally *tally);

/* Additions to a tally that has outgrown the cache. Together, they wait for memory only once. */
struct tally_batch {
	struct tally *tally;
	size_t count;
	struct tally_addition {
		struct tally_key key;
		uint64_t count, ns;
	} items[64];
};

void tally_batch_flush(struct tally_batch *batch);

#endif
