// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/figures.h"
#include "report/reports.h"

static const struct column columns[] = {
	{ .name = "kind", COLUMN_TEXT },
	{ .name = "cause", COLUMN_TEXT },
	{ .name = "process", COLUMN_TEXT },
	{ .name = "thread", COLUMN_TEXT },
	{ .name = "pid", COLUMN_INTEGER },
	{ .name = "tid", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	{ .name = "cgroup", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "app", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	{ .name = "cpu", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	{ .name = "callback", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "waker", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "waker_pid", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	{ .name = "count", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "per_second", COLUMN_REAL, MERGE_SUM, .decimals = 1 },
	{ .name = "percent", COLUMN_REAL, MERGE_PERCENT, .decimals = 1 },
};

void build_wakeups(struct table *table, const struct report_input *input)
{
	const struct stretch *stretch = input->stretches;
	struct figures figures;
	struct verdict verdict;

	figures_compute(&figures, stretch);
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	table->percent_of = table->order = "count";
	hash_for_each(entry, stretch->tally->entries) {
		const struct thread *thread;

		if (entry->key.kind != TALLY_WAKEUP)
			continue;
		cause_judge(entry->key.subject, stretch->catalog, &verdict);
		thread = verdict.thread;
		TABLE_ROW(table, TEXT(verdict.kind), TEXT(verdict.cause),
			  TEXT(thread_process_name(thread)), TEXT(thread_name(thread)),
			  NUMBER(thread_pid(thread)), NUMBER(thread_tid(thread)),
			  TEXT(thread_cgroup(thread)), NUMBER(entry->key.index),
			  NUMBER(entry->key.cpu), TEXT(verdict.callback),
			  TEXT(thread_name(verdict.waker)), NUMBER(thread_pid(verdict.waker)),
			  NUMBER(entry->sums.count),
			  NUMBER((double)entry->sums.count / figures.watched_s), UNKNOWN);
	}
}
