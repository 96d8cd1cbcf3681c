// SPDX-License-Identifier: GPL-2.0-only
#include "report/reports.h"

static const struct column columns[] = {
	{ .name = "source", COLUMN_TEXT },
	{ .name = "provides", COLUMN_TEXT },
	{ .name = "state", COLUMN_TEXT },
	{ .name = "reason", COLUMN_TEXT, MERGE_SAME },
	{ .name = "remedy", COLUMN_TEXT, MERGE_SAME },
};

/* The names of what a plugin reads, each once. */
static char *list_counters(const struct catalog *catalog, const char *source)
{
	char *names = NULL;

	for (const struct counter_info *series = catalog->series; series;
	     series = series->series_hh.next) {
		enum pp_role role = series->about.role;

		if (streq(series->source, source) && role != PP_ROLE_IDLE_ENTRIES &&
		    role != PP_ROLE_FREQUENCY_TIME)
			append_text(&names, ", ", series->about.name);
	}
	return names;
}

void build_sources(struct table *table, const struct report_input *input)
{
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < input->catalog->source_count; i++) {
		const struct source_info *source = &input->catalog->sources[i];
		AUTO_FREE char *counters = list_counters(input->catalog, source->name);
		AUTO_FREE char *reads = counters ? xasprintf("reads %s", counters) : NULL;
		const char *state = "unavailable", *reason = source->reason;

		if (source->state == PP_SOURCE_ACTIVE) {
			state = "usable";
			reason = reads;
		} else if (source->state == PP_SOURCE_STANDBY) {
			state = "standby";
			reason = "a better source gives the same";
		}
		TABLE_ROW(table, TEXT(source->name), TEXT(source->provides), TEXT(state),
			  TEXT(reason), TEXT(source->remedy));
	}
}
