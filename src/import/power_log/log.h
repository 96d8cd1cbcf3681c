/* SPDX-License-Identifier: GPL-2.0-only */
/* A power log in CSV, read into readings in time order. See powerprof-power-log(5). */
#ifndef IMPORT_POWER_LOG_LOG_H
#define IMPORT_POWER_LOG_LOG_H

#include "import/power_log/layout.h"
#include "import/power_log/readings.h"

/* What the readings' times are counted from. */
enum log_clock {
	CLOCK_OF_CALENDAR, /* 1970, in UTC */
	CLOCK_OF_DAY,	   /* a midnight */
	CLOCK_OF_METER,
};

struct power_log {
	struct log_layout layout;
	struct log_readings readings;
	enum log_quantity quantity;
	enum log_clock clock;
	bool is_local;	       /* the times name no zone */
	int64_t other_date_ns; /* how much later it is if day and month are the other way round */
	int64_t first, last;   /* times */
	int64_t usual_step_ns, max_gap_ns;
	double largest; /* of the values, without its sign */
	char **notes;	/* what was left out, for the user */
	size_t note_count;
};

/* "file" must be seekable. Returns NULL, or a message. Release the log either way. */
char *power_log_read(struct power_log *log, FILE *file, const struct log_options *options);
void power_log_release(struct power_log *log);

static inline void power_log_note(struct power_log *log, char *note)
{
	*APPEND(log->notes, log->note_count) = note;
}

#endif
