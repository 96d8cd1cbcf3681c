/* SPDX-License-Identifier: GPL-2.0-only */
/* What a column's name says about it, and the names of units. */
#ifndef IMPORT_POWER_LOG_HEADING_H
#define IMPORT_POWER_LOG_HEADING_H

#include "import/power_log/options.h"

/* How much of the machine a reading is of. The widest is imported unless another is named. */
enum log_scope {
	SCOPE_PART,
	SCOPE_PROCESSOR,
	SCOPE_UNSAID,
	SCOPE_SYSTEM,
};

struct log_heading {
	enum log_quantity quantity;
	struct log_unit unit; /* LOG_NOTHING if it names none */
	enum log_scope scope;
	bool is_derived;       /* such as a limit, a peak or the time between rows */
	bool has_unknown_unit; /* something in brackets that is no unit of its quantity */
	bool is_utc;
	bool holds_units, holds_values, tells_meters_apart;
};

struct log_heading log_heading(const char *name);
/* LOG_NOTHING unless "text" is just a unit. */
struct log_unit log_unit(const char *text);

#endif
