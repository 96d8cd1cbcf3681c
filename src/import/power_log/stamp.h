/* SPDX-License-Identifier: GPL-2.0-only */
/* The time in one cell: a number, a date, a time of day, or a date with its time. */
#ifndef IMPORT_POWER_LOG_STAMP_H
#define IMPORT_POWER_LOG_STAMP_H

#include "import/power_log/options.h"

struct log_stamp {
	bool has_date, has_time, has_zone; /* with neither of the first two, it is a number */
	int year, first, second;	   /* day and month, in the order they were written */
	enum date_order order;		   /* if this date's spelling or numbers settle it */
	bool is_spelled_out;		   /* it starts with the year, or names the month */
	int64_t ns;			   /* since midnight */
	int zone_s;
	long double number;
	struct log_unit unit; /* written beside the number */
};

/* The offsets from UTC around one hour of local time, which are slow to look up. */
struct zone_cache {
	int64_t hour;
	long before_s, after_s;
};

bool log_stamp_read(struct log_stamp *stamp, const char *text, char decimal_mark);
/* Nanoseconds from 1970 to the stamp, as if it were UTC. Fails if there is no such date. */
bool log_stamp_ns(const struct log_stamp *stamp, enum date_order order, int64_t *ns);
/* A local time in UTC. When clocks go back, the one of the two that is nearer to "near". */
int64_t log_local_to_utc(struct zone_cache *cache, int64_t local, int64_t near);

#endif
