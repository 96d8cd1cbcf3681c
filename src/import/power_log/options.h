/* SPDX-License-Identifier: GPL-2.0-only */
/* What the user says about a power log. Zero or NULL leaves it to the file. */
#ifndef IMPORT_POWER_LOG_OPTIONS_H
#define IMPORT_POWER_LOG_OPTIONS_H

#include "sdk/base.h"

enum log_quantity {
	LOG_NOTHING,
	LOG_TIME,
	LOG_POWER,
	LOG_ENERGY,
};

struct log_unit {
	enum log_quantity quantity;
	double size; /* in nanoseconds, watts or joules */
};

enum date_order {
	DATE_UNDECIDED,
	DATE_DAY_FIRST,
	DATE_MONTH_FIRST,
};

struct log_options {
	const char *time_column, *power_column, *unit_column; /* a name, or a number from 1 */
	struct log_unit time_unit, power_unit;
	enum date_order date_order;
	char decimal_mark;
	uint64_t max_gap_ns;
	bool has_offset;
	int64_t offset_ns;
	const char *domain;
};

#define NS_PER_HOUR (3600 * (int64_t)NS_PER_S)
#define NS_PER_DAY (24 * NS_PER_HOUR)

#endif
