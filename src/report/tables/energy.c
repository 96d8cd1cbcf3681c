// SPDX-License-Identifier: GPL-2.0-only
#include "report/reports.h"

static const struct column columns[] = {
	{ .name = "domain", COLUMN_TEXT },
	{ .name = "source", COLUMN_TEXT },
	{ .name = "in_total", COLUMN_INTEGER, .flags = COLUMN_ALWAYS },
	{ .name = "basis", COLUMN_TEXT },
	{ .name = "package", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	{ .name = "joules", COLUMN_REAL, MERGE_SUM, .decimals = 3 },
	{ .name = "average_w", COLUMN_REAL, MERGE_SUM, .decimals = 3 },
	{ .name = "peak_w", COLUMN_REAL, MERGE_SAME, .decimals = 3 },
	{ .name = "gap_s", COLUMN_SECONDS, MERGE_MAX },
};

void build_energy(struct table *table, const struct report_input *input)
{
	const struct stretch *stretch = input->stretches;

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	hash_for_each(counter, input->catalog->counters) {
		const struct pp_counter *about = &counter->about;
		struct measurement energy = stretch_counter(stretch, counter);

		if (about->role != PP_ROLE_ENERGY)
			continue;
		TABLE_ROW(
			table, TEXT(about->name), TEXT(counter->source),
			NUMBER((about->flags & PP_COUNTER_IN_TOTAL) && !counter_is_stuck(counter)),
			TEXT(about->flags & PP_COUNTER_ESTIMATE ? "estimated" : "measured"),
			NUMBER(about->flags & PP_COUNTER_PER_PACKAGE ? (double)about->package
								     : NAN),
			NUMBER(energy.total), NUMBER(energy.average), NUMBER(energy.peak),
			NUMBER(stretch_gap(stretch, energy)));
	}
}
