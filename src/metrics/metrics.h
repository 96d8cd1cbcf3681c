/* SPDX-License-Identifier: GPL-2.0-only */
/* Folds a collection that keeps nothing into running totals, in memory that does not grow. */
#ifndef METRICS_METRICS_H
#define METRICS_METRICS_H

#include "metrics/roster.h"

/* Over less, as between the last update and the end, a meter's own steps swamp its power. */
#define SHORTEST_METRICS_INTERVAL (100 * NS_PER_MS)
#define WAKEUP_KINDS "user-timer", "kernel-timer", "irq", "ipi", "workqueue", "task", "unknown"

struct metrics {
	struct fold fold; /* its tally holds what came since the last update */
	struct tally ever;
	uint64_t updated;
	uint64_t wakeups[ARRAY_SIZE(((const char *[]){ WAKEUP_KINDS }))];
	struct roster roster;
	struct page page;
};

/* The collection's observer is "fold.sink". */
void metrics_init(struct metrics *metrics, size_t most_processes);
/* Call after a flush. Returns 0, or the errno of writing the file. */
int metrics_update(struct metrics *metrics, const char *path);
void metrics_release(struct metrics *metrics);

#endif
