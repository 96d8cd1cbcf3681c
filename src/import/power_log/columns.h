/* SPDX-License-Identifier: GPL-2.0-only */
/* Picks the time and the reading among a table's columns. */
#ifndef IMPORT_POWER_LOG_COLUMNS_H
#define IMPORT_POWER_LOG_COLUMNS_H

#include "import/power_log/layout.h"

/* A guess at a table's top. "units" may be empty, and so may "names". */
struct log_table {
	struct log_row names, units;
	const struct log_row *first;
};

/* From the least to the most telling. */
enum log_match {
	MATCH_NOTHING,
	MATCH_ONLY_TIME,
	MATCH_ONLY_VALUE,
	MATCH_AMBIGUOUS,
	MATCH_WHOLE,
};

/* Fills in the columns. Short of a whole match, *why may say what is missing. */
enum log_match log_columns_choose(struct log_layout *layout, const struct log_table *table,
				  const struct log_options *options, char **why);

#endif
