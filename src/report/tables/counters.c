// SPDX-License-Identifier: GPL-2.0-only
#include "report/reports.h"

static const struct column columns[] = {
	{ .name = "name", COLUMN_TEXT },
	{ .name = "kind", COLUMN_TEXT },
	{ .name = "cpu", COLUMN_INTEGER },
	{ .name = "package", COLUMN_INTEGER },
	{ .name = "unit", COLUMN_TEXT, .flags = COLUMN_ALWAYS },
	{ .name = "source", COLUMN_TEXT },
	{ .name = "total", COLUMN_REAL, MERGE_SUM, .decimals = 3 },
	{ .name = "per_second", COLUMN_REAL, MERGE_SUM, .decimals = 3 },
	{ .name = "average", COLUMN_REAL, MERGE_MEAN, .decimals = 3 },
	{ .name = "peak", COLUMN_REAL, MERGE_MAX, .decimals = 3 },
};

void build_counters(struct table *table, const struct report_input *input)
{
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	hash_for_each(counter, input->catalog->counters) {
		const struct pp_counter *about = &counter->about;
		struct measurement reading = stretch_counter(input->stretches, counter);
		const char *kind = "counter", *unit = about->unit;
		bool is_level = about->flags & PP_COUNTER_LEVEL;

		if (about->role == PP_ROLE_TEMPERATURE) {
			kind = "temperature";
			unit = "C";
		} else if (about->role == PP_ROLE_THROTTLED) {
			/* A flag that was sampled gives only an estimate of the time that it was
			 * set. */
			kind = is_level ? "throttled (sampled)" : "throttled";
			unit = "s";
			is_level = false;
			reading.peak = NAN;
		} else if (about->role != PP_ROLE_PLAIN) {
			continue;
		}
		TABLE_ROW(table, TEXT(about->name), TEXT(kind),
			  NUMBER(about->flags & PP_COUNTER_PER_CPU ? (double)about->cpu : NAN),
			  NUMBER(about->flags & PP_COUNTER_PER_PACKAGE ? (double)about->package
								       : NAN),
			  TEXT(unit), TEXT(counter->source), NUMBER(is_level ? NAN : reading.total),
			  NUMBER(is_level ? NAN : reading.average),
			  NUMBER(is_level ? reading.average : NAN), NUMBER(reading.peak));
	}
}
