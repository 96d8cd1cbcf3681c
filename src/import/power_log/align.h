/* SPDX-License-Identifier: GPL-2.0-only */
/* Lays a log's clock beside a run's. */
#ifndef IMPORT_POWER_LOG_ALIGN_H
#define IMPORT_POWER_LOG_ALIGN_H

#include "analysis/schedule.h"
#include "import/power_log/meter.h"

/* A suspend stops the recording's clock, so each begins a new era of offsets to the calendar. */
struct run_era {
	int64_t from, to, offset;
};

struct run_clock {
	const struct schedule *schedule;
	struct run_era *eras; /* none if the result has no calendar */
	size_t era_count;
};

/* Lists the times that the run measured. Returns NULL, or why the log cannot be laid there. */
char *log_align(const struct power_log *log, const struct log_options *options,
		const struct run_clock *run, struct log_window **windows, size_t *count);

#endif
