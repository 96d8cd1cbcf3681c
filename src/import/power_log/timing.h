/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the stamps of successive rows into nanoseconds on one clock. */
#ifndef IMPORT_POWER_LOG_TIMING_H
#define IMPORT_POWER_LOG_TIMING_H

#include "import/power_log/log.h"

struct log_timing {
	struct power_log *log;
	enum date_order date_order;
	double unit_ns;	      /* of plain numbers; 0 until it is known */
	bool unit_is_guessed; /* as seconds */
	bool has_begun, has_date, has_time, has_fraction;
	int64_t last, midnight;
	struct zone_cache zones;
};

/* Returns NULL, or what is wrong with the stamp. The first sets the log's clock. */
const char *log_timing_next(struct log_timing *timing, const struct log_stamp *stamp,
			    int64_t *time);
/* Once the log's usual step is known: NULL, or why its numbers may be no seconds. */
char *log_timing_doubt(const struct log_timing *timing);

#endif
