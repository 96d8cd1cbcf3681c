/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a log into a recording as a meter, a little at a time. */
#ifndef IMPORT_POWER_LOG_METER_H
#define IMPORT_POWER_LOG_METER_H

#include "import/power_log/steps.h"
#include "record/writer.h"

/* A time that the recording measured, all through which one offset leads to the log's time. */
struct log_window {
	int64_t from, to, offset;
	int64_t opened; /* the time of the edge that began it */
};

#define POWER_LOG_SOURCE "power-log"

struct log_meter {
	struct writer *writer;
	const char *domain;
	uint64_t id;
	bool is_in_total, is_first_log;
	const struct log_window *window, *windows_end;

	struct log_steps steps;
	struct log_step step;
	bool has_step;
	double scale;
	int64_t written; /* up to this time of the recording */
	int64_t level, covered_ns;
};

/* Describes the meter, once the fields above the empty line are set. */
void log_meter_begin(struct log_meter *meter, struct power_log *log, uint64_t time);
/* Writes the samples that start before "time", in windows that have opened by "opened". */
void log_meter_write(struct log_meter *meter, int64_t time, int64_t opened);
/* Writes a sentence about the meter, and frees it. */
void log_meter_note(struct log_meter *meter, uint64_t time, char *note);

#endif
