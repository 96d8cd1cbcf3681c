/* SPDX-License-Identifier: GPL-2.0-only */
/* The stretches between a log's readings, less those whose energy it does not know. */
#ifndef IMPORT_POWER_LOG_STEPS_H
#define IMPORT_POWER_LOG_STEPS_H

#include "import/power_log/log.h"

/* Power, or the count of energy, goes in a straight line from one end to the other. */
struct log_step {
	struct log_reading from, to;
};

struct log_steps {
	struct power_log *log;
	uint64_t next;
	struct log_reading last;
	uint64_t gaps, shared_times;
	int64_t gap_ns;
};

void log_steps_begin(struct log_steps *steps, struct power_log *log);
bool log_steps_next(struct log_steps *steps, struct log_step *step);
/* Sets the log's bounds and steps, and notes its gaps. Returns NULL, or why it is of no use. */
char *log_steps_survey(struct power_log *log, uint64_t max_gap_ns);

#endif
