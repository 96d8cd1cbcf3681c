/* SPDX-License-Identifier: GPL-2.0-only */
/* Where in a file the table starts, and which of its columns are the time and the reading. */
#ifndef IMPORT_POWER_LOG_LAYOUT_H
#define IMPORT_POWER_LOG_LAYOUT_H

#include "import/power_log/heading.h"
#include "import/power_log/rows.h"
#include "import/power_log/stamp.h"

#define NO_COLUMN (-1)

struct log_layout {
	char delimiter;
	uint64_t first_line;
	size_t width;	  /* of the header, or 0 without one */
	bool is_labelled; /* each value follows its name, as SPEC PTDaemon writes */
	int time, date, value, unit, meter;
	struct log_heading time_heading, value_heading;
	char *time_name, *value_name, *meter_name;
	size_t other_values; /* further columns of power or energy */
};

/* Returns NULL, or why this is no power log. */
char *log_layout_find(struct log_layout *layout, FILE *file, const struct log_options *options);
void log_layout_release(struct log_layout *layout);
/* Joins a column of dates to one of times. */
bool log_layout_stamp(const struct log_layout *layout, const struct log_row *row, char decimal_mark,
		      struct log_stamp *stamp);
/* In nanoseconds, the unit that makes "number" a Unix time of this century; or 0. */
double log_epoch_unit(long double number);

#endif
