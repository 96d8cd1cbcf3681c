// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/figures.h"
#include "report/reports.h"

static const struct column columns[] = {
	{ .name = "process", COLUMN_TEXT },
	{ .name = "pid", COLUMN_INTEGER },
	{ .name = "serial", COLUMN_INTEGER, .flags = COLUMN_INTERNAL },
	{ .name = "thread", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "tid", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	{ .name = "inner_pid", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	{ .name = "cgroup", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "unit", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "app", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	{ .name = "cpu_s", COLUMN_SECONDS, MERGE_SUM },
	{ .name = "wakeups", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "thread_wakeups", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "joules", COLUMN_REAL, MERGE_SUM, .decimals = 3 },
	{ .name = "joules_low", COLUMN_REAL, MERGE_SUM, .decimals = 3 },
	{ .name = "joules_high", COLUMN_REAL, MERGE_SUM, .decimals = 3 },
	{ .name = "model", COLUMN_TEXT, MERGE_SAME },
};

static const struct range no_joules = { NAN, NAN, NAN };

struct activity {
	double cpu_s, wakeups, thread_wakeups;
};

static void add_named_row(struct table *table, const char *name, bool is_app,
			  struct activity activity, struct range joules, const char *model)
{
	const char *group = is_app ? NULL : name;

	TABLE_ROW(table, TEXT(name), UNKNOWN, UNKNOWN, TEXT(group), UNKNOWN, UNKNOWN, TEXT(group),
		  TEXT(group), NUMBER(is_app), NUMBER(activity.cpu_s), NUMBER(activity.wakeups),
		  NUMBER(activity.thread_wakeups), NUMBER(joules.value), NUMBER(joules.low),
		  NUMBER(joules.high), TEXT(model));
}

static void add_thread_row(struct table *table, const struct thread *thread,
			   struct activity activity, struct range joules, const char *model)
{
	const struct process *process = thread->process;

	TABLE_ROW(table, TEXT(thread_process_name(thread)), NUMBER(thread_pid(thread)),
		  NUMBER(process ? process->serial : 0), TEXT(thread_name(thread)),
		  NUMBER(thread_tid(thread)),
		  NUMBER(process && process->inner_pid ? (double)process->inner_pid : NAN),
		  TEXT(thread_cgroup(thread)), TEXT(thread_unit(thread)),
		  NUMBER(thread_in_app(thread)), NUMBER(activity.cpu_s), NUMBER(activity.wakeups),
		  NUMBER(activity.thread_wakeups), NUMBER(joules.value), NUMBER(joules.low),
		  NUMBER(joules.high), TEXT(model));
}

/* By thread: ns of CPU time, the count of its own wake-ups, and as the value the CPUs'. */
static void sum_by_thread(const struct stretch *stretch, struct tally *threads)
{
	hash_for_each(entry, stretch->tally->entries) {
		enum tally_kind kind = entry->key.kind;
		const void *thread = entry->key.subject;
		struct sums *sums;

		if (kind == TALLY_WAKEUP)
			thread = ((const struct cause *)thread)->key.thread;
		if (!thread || (kind != TALLY_WAKEUP && kind != TALLY_RUN && kind != TALLY_CYCLES))
			continue;
		sums = tally_at(threads, tally_key(TALLY_RUN, 0, 0, thread));
		if (kind == TALLY_WAKEUP) {
			sums->value += (double)entry->sums.count;
		} else if (kind == TALLY_RUN) {
			sums->ns += entry->sums.ns;
			sums->count += entry->sums.count;
		}
	}
}

/* An imported trace may lack the events for any of these. */
static struct activity activity_of(const struct sums *sums, const struct catalog *catalog,
				   const struct figures *figures)
{
	return (struct activity){
		catalog_lacks(catalog, "task-time") ? NAN : to_seconds(sums->ns),
		isnan(figures->wakeups) ? NAN : sums->value,
		catalog_lacks(catalog, "thread-wakeups") ? NAN : (double)sums->count,
	};
}

static const void *own_process(const struct thread *thread)
{
	return thread->process ?: (const void *)thread;
}

static void add_traced_rows(struct table *table, const struct report_input *input,
			    const struct figures *figures)
{
	/* A process's range is narrower than the sum of its threads', so it is worked out as one.
	 */
	bool by_thread = query_uses(input->query, "thread") || query_uses(input->query, "tid");
	const void *(*owner)(const struct thread *) = by_thread ? share_by_thread : own_process;
	struct activity rest = { figures->usage.busy, figures->wakeups, NAN };
	struct tally threads = { 0 }, paid = { 0 };
	struct shares shares;
	bool has_joules = shares_compute(&shares, input->stretches, owner);

	sum_by_thread(input->stretches, &threads);
	hash_for_each(entry, threads.entries) {
		const struct thread *thread = entry->key.subject;
		const struct share *share = shares_of(&shares, owner(thread));
		bool first = !tally_at(&paid, tally_key(TALLY_RUN, 0, 0, owner(thread)))->count++;

		add_thread_row(table, thread, activity_of(&entry->sums, input->catalog, figures),
			       has_joules && first ? share->joules : no_joules,
			       share_model_name(share));
		rest.cpu_s -= to_seconds(entry->sums.ns);
		rest.wakeups -= entry->sums.value;
	}
	if (has_joules)
		add_named_row(table, "(baseline)", false, (struct activity){ NAN, NAN, NAN },
			      shares.baseline.joules, share_model_name(&shares.baseline));
	rest.cpu_s = rest.cpu_s < 0 ? 0 : rest.cpu_s;
	add_named_row(table, "(unattributed)", false, rest,
		      (struct range){ has_joules ? shares.unattributed : NAN, NAN, NAN }, NULL);
	table->order = has_joules ? "joules" : "cpu_s";
	shares_release(&shares);
	tally_release(&threads);
	tally_release(&paid);
}

void build_processes(struct table *table, const struct report_input *input)
{
	struct figures figures;

	figures_compute(&figures, input->stretches);
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	if (figures.usage.traced)
		add_traced_rows(table, input, &figures);
	else if (!isnan(figures.app_cpu_s))
		add_named_row(
			table, catalog_info(input->catalog, "app"), true,
			(struct activity){ figures.app_cpu_s, NAN, figures.app_thread_wakeups },
			no_joules, NULL);
}
