/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns raw counter readings into increases that can be true, and everything else into gaps. */
#ifndef COLLECT_COUNTERS_H
#define COLLECT_COUNTERS_H

#include "collect/recorder.h"
#include "sdk/hash.h"

#include <powerprof/plugin.h>

struct reading {
	uint64_t raw;
	uint64_t time; /* 0 if there is none */
};

struct counter {
	struct pp_counter about;
	const char *source;
	int id;
	struct reading last, fresh;
	bool read, in_gap;
	double top_rate; /* units a second */
	char *key;
	UT_hash_handle hh;
};

struct counters {
	struct counter **all;
	size_t count;
	struct counter *by_key;
	int *read_order; /* the ids read since the last commit */
	size_t read_count;
};

/* Returns the id, or -1 if the same quantity has a counter already. */
int counters_add(struct counters *counters, const struct pp_counter *about, const char *source);
/* Forgets all but the first "count". */
void counters_truncate(struct counters *counters, size_t count);
void counters_release(struct counters *counters);
bool counters_have(const struct counters *counters, enum pp_role role);
void counters_describe(const struct counters *counters, struct recorder *recorder);
/* The longest time between two readings in which no counter can wrap twice. */
uint64_t counters_safe_period(const struct counters *counters);

/* A reading with no time is a failed one. Readings take effect at the next commit. */
void counters_update(struct counters *counters, int id, struct reading reading);
/* "edge" is the time of the edge that the readings were made for, or 0. */
void counters_commit(struct counters *counters, struct recorder *recorder, uint64_t edge);
/* Makes the next reading of each counter a new baseline. */
void counters_restart(struct counters *counters);
/* As a restart, with a gap on record. Readings that are not committed yet are dropped. */
void counters_break(struct counters *counters, struct recorder *recorder,
		    enum pp_counter_gap reason);

#endif
