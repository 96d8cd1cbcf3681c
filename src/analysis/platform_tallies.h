/* SPDX-License-Identifier: GPL-2.0-only */
/* The tallies of achieved states, devices and wakelocks. Machine-wide folds have none of them. */
#ifndef ANALYSIS_PLATFORM_TALLIES_H
#define ANALYSIS_PLATFORM_TALLIES_H

#include "analysis/tally.h"

#include <powerprof/record.h>

enum platform_tally {
	TALLY_SLEEP_DEPTH = 64, /* cpu, index; value (seconds), count (sleeps that got no deeper) */
	TALLY_DEVICE,		/* subject (struct device), index (enum device_figure); value */
};

enum device_figure {
	DEVICE_SECONDS,			     /* active, then suspended */
	DEVICE_ENTRIES = DEVICE_SECONDS + 2, /* the same two */
	WAKELOCK_SECONDS = DEVICE_ENTRIES + 2,
	WAKELOCK_COUNT,
	WAKELOCK_EVENTS,
	WAKELOCK_WAKEUPS,
};

static inline struct tally_key achieved_key(unsigned int cpu, unsigned int requested, int depth)
{
	return tally_key((enum tally_kind)TALLY_SLEEP_DEPTH, cpu,
			 requested * PP_DEEP_STATES + depth, NULL);
}

static inline struct tally_key device_key(const void *device, enum device_figure figure)
{
	return tally_key((enum tally_kind)TALLY_DEVICE, 0, figure, device);
}

#endif
