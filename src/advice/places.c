// SPDX-License-Identifier: GPL-2.0-only
#include "advice/places.h"

#include "report/cells.h"
#include "report/sleep_site.h"

static const struct column columns[] = {
	{ .name = "place", COLUMN_TEXT },
	{ .name = "code", COLUMN_TEXT, MERGE_COMMONEST },
	{ .name = "timeout_ms", COLUMN_REAL, MERGE_COMMONEST },
	{ .name = "count", COLUMN_INTEGER, MERGE_SUM },
};

/* In a stripped program, the nearest caller that has a name is the only clue. */
static char *describe(const struct sleep_site *site)
{
	AUTO_FREE char *callers = xstrdup(site->callstack);
	char *last;

	while (starts_with(site->function, "(") && (last = strrchr(callers, ';'))) {
		if (last[1] != '(')
			return xasprintf("code called by %s", last + 1);
		*last = '\0';
	}
	return xstrdup(site->code);
}

void places_add(struct places *places, struct wake_code code, double count)
{
	const struct advice *advice = places->advice;
	struct sleep_site site =
		sleep_site_of(&advice->catalog->code, code.stack, advice->input->skip_frames, true);
	AUTO_FREE char *text = describe(&site);

	if (!places->table.column_count)
		table_add_columns(&places->table, columns, ARRAY_SIZE(columns));
	TABLE_ROW(&places->table,
		  TEXT(places->by_function && !starts_with(site.function, "(") ? site.function
									       : text),
		  TEXT(text), NUMBER((double)code.timeout_ns / NS_PER_MS), NUMBER(count));
	sleep_site_release(&site);
}

struct commonest_place places_commonest(struct places *places)
{
	struct commonest_place commonest = { 0 };
	struct table merged;

	if (!places->table.row_count)
		return commonest;
	places->table.order = places->table.weight = "count";
	free(query_run(&(struct query){ 0 }, &places->table, &merged));
	commonest = (struct commonest_place){ xstrdup(table_text(&merged, 0, "code")),
					      table_number(&merged, 0, "count"),
					      table_number(&merged, 0, "timeout_ms") };
	table_release(&merged);
	table_release(&places->table);
	return commonest;
}
