// SPDX-License-Identifier: GPL-2.0-only
#include "report/match.h"

/* Numbers that are given out anew in every run. */
#define IDENTITIES "pid,tid,inner_pid,waker_pid,serial,node"

static const struct rule {
	const char *report;
	const char *leading;
	const char *ignored;   /* further keys that differ from run to run */
	const char *described; /* keys that say how a thing was, and not which it is */
	bool lists_all;	       /* a missing row was not measured */
} rules[] = {
	{ "summary", .leading = "value" },
	{ "energy", "joules", .described = "source,basis", .lists_all = true },
	{ "counters", .described = "source", .lists_all = true },
	{ "cpus", "busy_s", .described = "cluster,core", .lists_all = true },
	{ "sources", .described = "provides,state", .lists_all = true },
	{ "timeline", "joules", .lists_all = true },
	{ "phases", "joules", .ignored = "time_s" },
	{ "suspend", "seconds", .ignored = "time_s" },
	{ "cstates", "seconds", .described = "index" },
	{ "achieved", .leading = "seconds" },
	{ "pstates", .leading = "seconds" },
	{ "source", .leading = "samples" },
	{ "assembly", .leading = "samples" },
	{ "devices", "seconds", .described = "driver,control" },
	{ "wakelocks", .described = "driver" },
	{ "top-down", .leading = "total_samples" },
};

static const struct rule *rule_for(const struct report *report)
{
	static const struct rule usual;

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (streq(rules[i].report, report->name))
			return &rules[i];
	return &usual;
}

bool match_is_ranked(const struct side *side)
{
	return side->runs->rows.order;
}

const char *match_leading_figure(const struct report *report, const struct side *sides,
				 size_t count)
{
	const char *first = sides->runs->rows.order, *last = sides[count - 1].runs->rows.order;

	/* Processes go by their joules only where there is a meter. */
	return rule_for(report)->leading ?: streq(first, "joules") ? last : first;
}

static bool was_measured(const struct report *report, const struct report_input *input)
{
	const struct catalog *catalog = input->catalog;

	if (rule_for(report)->lists_all || !input->count ||
	    !schedule_measured_ns(&catalog->schedule, input->stretches->from,
				  input->stretches[input->count - 1].to) ||
	    (query_uses(input->query, "app") && !catalog->tasks.has_app))
		return false;
	if (report_shows_code(report, input->query) &&
	    !catalog_info(catalog, report->is_of_samples ? "sampling" : "wake_stacks"))
		return false;
	return !report->needs || catalog_provides(catalog, report->needs);
}

/* Every run must end up with the same keys, so none is left to depend on the rows. */
static char *choose_keys(struct table *table, const struct rule *rule, const struct query *query,
			 char **keys)
{
	*keys = xstrdup(query->group_by);
	for (size_t i = 0; i < table->column_count; i++) {
		struct column *column = &table->columns[i];
		bool is_asked_for = list_has(query->group_by, column->name);
		bool is_usual = query->group_by ? column->flags & COLUMN_ALWAYS
						: !(column->flags & COLUMN_OPTIONAL);

		if (list_has(IDENTITIES, column->name) && is_asked_for)
			return xasprintf(
				"-group-by %s: runs are matched by name, as numbers differ "
				"from run to run; group by process or thread",
				column->name);
		column->flags &= ~COLUMN_ALWAYS;
		if (column->merge != MERGE_KEY || is_asked_for || !is_usual ||
		    list_has(IDENTITIES, column->name) || list_has(rule->ignored, column->name))
			continue;
		if (list_has(rule->described, column->name) && !query_uses(query, column->name))
			column->merge = MERGE_SAME;
		else
			append_text(keys, ",", column->name);
	}
	return NULL;
}

static void choose_filters(const struct table *table, const struct query *query,
			   unsigned int only_flag, struct query *chosen, bool *used)
{
	for (size_t i = 0; i < query->filter_count; i++) {
		AUTO_FREE char *name = filter_column(query->filters[i]);
		int column = table_column(table, name);

		if (column < 0 || table->columns[column].merge != MERGE_KEY ||
		    (only_flag && !(table->columns[column].flags & only_flag)))
			continue;
		*APPEND(chosen->filters, chosen->filter_count) = query->filters[i];
		used[i] = true;
	}
}

/* Time in "(unknown)" shows nothing, nor do "(busy)" and "(idle)" of which idle state it was. */
static void leave_out_vague_rows(const struct table *table, struct query *scopes)
{
	int state = table_column(table, "state");
	bool lacks_states = false;

	if (table_column(table, "other") >= 0)
		*APPEND(scopes->filters, scopes->filter_count) = "other!=(unknown)";
	if (state < 0)
		return;
	*APPEND(scopes->filters, scopes->filter_count) = "state!=(unknown)";
	for (size_t row = 0; row < table->row_count; row++)
		lacks_states |= streq(table_row(table, row)[state].text, "(idle)");
	if (lacks_states) {
		*APPEND(scopes->filters, scopes->filter_count) = "state!=(idle)";
		*APPEND(scopes->filters, scopes->filter_count) = "state!=(busy)";
	}
}

static void find_coverage(struct matched *matched, struct table *table, const struct query *query,
			  const char *keys, bool *filters_used)
{
	struct query scopes = { 0 };

	for (size_t i = 0; i < table->column_count; i++) {
		struct column *column = &table->columns[i];

		column->flags |= COLUMN_OPTIONAL;
		if ((column->flags & COLUMN_SCOPE) && list_has(keys, column->name))
			column->flags &= ~COLUMN_OPTIONAL;
	}
	choose_filters(table, query, COLUMN_SCOPE, &scopes, filters_used);
	leave_out_vague_rows(table, &scopes);
	free(query_run(&scopes, table, &matched->coverage));
	free(scopes.filters);
}

char *match_report(struct matched *matched, const struct report *report,
		   const struct report_input *input, bool *filters_used)
{
	struct query wanted = *input->query, by_name = { 0 };
	struct report_input adapted = *input;
	AUTO_FREE char *with_path = xasprintf("%s," PATH_COLUMN, wanted.group_by ?: "function");
	bool has_scopes = false, is_tree = report->build == build_top_down;
	struct table table = { 0 };
	char *error;

	*matched = (struct matched){ .hides_path =
					     is_tree && !list_has(wanted.group_by, PATH_COLUMN) };
	wanted.group_by = is_tree ? with_path : wanted.group_by;
	adapted.query = &wanted;
	report->build(&table, &adapted);
	error = choose_keys(&table, rule_for(report), input->query, &by_name.group_by);
	if (is_tree)
		append_text(&by_name.group_by, ",", PATH_COLUMN);
	choose_filters(&table, input->query, 0, &by_name, filters_used);
	error = error ?: query_run(&by_name, &table, &matched->rows);
	matched->rows.order = table.order;
	for (size_t i = 0; i < table.column_count; i++)
		has_scopes |= table.columns[i].flags & COLUMN_SCOPE;
	/* A scope that has rows was measured, whichever plugin did it. */
	if (!error && (has_scopes || was_measured(report, input))) {
		matched->covers_everything = !has_scopes && !table.row_count && !table.warning;
		find_coverage(matched, &table, input->query, by_name.group_by, filters_used);
	}
	free(by_name.group_by);
	free(by_name.filters);
	table_release(&table);
	return error;
}

void matched_release(struct matched *matched)
{
	table_release(&matched->rows);
	table_release(&matched->coverage);
}
