// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/figures.h"
#include "report/reports.h"
#include "report/sleep_site.h"

/* In the order of a row's cells. */
enum {
	CAUSE = 1,
	FUNCTION = 13,
	SOURCE_LINE,
	TIMEOUT = 21,
	WAKER_CODE,
	COLUMN_COUNT
};

static const struct column all_columns[COLUMN_COUNT] = {
	{ .name = "kind", COLUMN_TEXT },
	[CAUSE] = { .name = "cause", COLUMN_TEXT },
	{ .name = "process", COLUMN_TEXT },
	{ .name = "thread", COLUMN_TEXT },
	{ .name = "pid", COLUMN_INTEGER },
	{ .name = "tid", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	{ .name = "cgroup", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "unit", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "app", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	{ .name = "cpu", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	{ .name = "callback", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "waker", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "waker_pid", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	[FUNCTION] = { .name = "function", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	[SOURCE_LINE] = { .name = "source-line", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "module", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "callstack", COLUMN_TEXT, .flags = COLUMN_OPTIONAL | COLUMN_LAST },
	{ .name = "waker_callstack", COLUMN_TEXT, .flags = COLUMN_OPTIONAL | COLUMN_LAST },
	{ .name = "count", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "per_second", COLUMN_REAL, MERGE_SUM, .decimals = 1 },
	{ .name = "percent", COLUMN_REAL, MERGE_PERCENT, .decimals = 1 },
	[TIMEOUT] = { .name = "timeout_ms", COLUMN_REAL, .flags = COLUMN_OPTIONAL, .decimals = 3 },
	[WAKER_CODE] = { .name = "waker_code", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
};

static bool groups_by_code(const struct query *query)
{
	return list_has(query->group_by, "source-line") || list_has(query->group_by, "function") ||
	       list_has(query->group_by, "callstack");
}

/* Rows of code come with what is commonest in them, so that one command gives the whole answer. */
static void add_columns(struct table *table, const struct query *query)
{
	static const int companions[] = { CAUSE, FUNCTION, SOURCE_LINE, TIMEOUT, WAKER_CODE };
	struct column columns[COLUMN_COUNT];

	memcpy(columns, all_columns, sizeof(columns));
	for (size_t i = 0; groups_by_code(query) && i < ARRAY_SIZE(companions); i++)
		if (!query_uses(query, columns[companions[i]].name))
			columns[companions[i]].merge = MERGE_COMMONEST;
	table_add_columns(table, columns, COLUMN_COUNT);
	table->percent_of = table->order = table->weight = "count";
}

/* What stands in the columns of code for a wake-up that has no stack. */
static char *instead_of_code(const struct catalog *catalog, const struct verdict *verdict)
{
	const char *scope = catalog_info(catalog, "wake_stacks");
	const struct thread *thread = verdict->thread;

	if (thread_in_profiler(thread))
		return xstrdup("[powerprof]");
	if (!thread || thread_in_kernel(thread))
		return xasprintf("[%s]", streq(verdict->callback, "process_timeout") && thread ? thread_name(thread) : verdict->callback ?: verdict->cause);
	if (!scope)
		return xstrdup("(stacks were not collected)");
	return xstrdup(streq(scope, "app") && !thread_in_app(thread)
			       ? "(outside the app)"
			       : "(new, or asleep before the run)");
}

/* Only for a query that shows them, as stacks in words would be most of the report's memory. */
static struct sleep_site site_for(const struct report_input *input, bool shows_code, uint32_t stack,
				  const char *callstack_column)
{
	return sleep_site_of(&input->catalog->code, shows_code ? stack : 0, input->skip_frames,
			     query_uses(input->query, callstack_column));
}

static void add_row(struct table *table, const struct report_input *input,
		    const struct tally_entry *entry, double seconds, bool shows_code)
{
	const struct cause *cause = entry->key.subject;
	const struct wake_code *code = &cause->key.code;
	struct sleep_site own = site_for(input, shows_code, code->stack, "callstack");
	struct sleep_site waker = site_for(input, shows_code, code->waker_stack, "waker_callstack");
	AUTO_FREE char *instead = NULL;
	const struct thread *thread;
	struct verdict verdict;

	cause_judge(cause, input->catalog, &verdict);
	thread = verdict.thread;
	instead = own.function || !shows_code ? NULL : instead_of_code(input->catalog, &verdict);
	TABLE_ROW(table, TEXT(verdict.kind), TEXT(verdict.cause), TEXT(thread_process_name(thread)),
		  TEXT(thread_name(thread)), NUMBER(thread_pid(thread)), NUMBER(thread_tid(thread)),
		  TEXT(thread_cgroup(thread)), TEXT(thread_unit(thread)), NUMBER(entry->key.index),
		  NUMBER(entry->key.cpu), TEXT(verdict.callback), TEXT(thread_name(verdict.waker)),
		  NUMBER(thread_pid(verdict.waker)), TEXT(instead ?: own.function),
		  TEXT(instead ?: own.source_line), TEXT(own.module),
		  TEXT(instead ?: own.callstack), TEXT(waker.callstack), NUMBER(entry->sums.count),
		  NUMBER((double)entry->sums.count / seconds), UNKNOWN,
		  NUMBER(code->timeout_ns ? (double)code->timeout_ns / NS_PER_MS : NAN),
		  TEXT(waker.code));
	sleep_site_release(&own);
	sleep_site_release(&waker);
}

void build_wakeups(struct table *table, const struct report_input *input)
{
	bool shows_code = report_shows_code(report_named("wakeups"), input->query);
	struct figures figures;

	figures_compute(&figures, input->stretches);
	add_columns(table, input->query);
	hash_for_each(entry, input->stretches->tally->entries)
		if (entry->key.kind == TALLY_WAKEUP)
			add_row(table, input, entry, figures.watched_s, shows_code);
}
