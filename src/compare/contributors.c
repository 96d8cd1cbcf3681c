// SPDX-License-Identifier: GPL-2.0-only
#include "compare/contributors.h"

#include "report/blend.h"
#include "report/render.h"

#define TOP_ROWS 5

/* Of those for a metric, each that has rows is shown, unless it only stands in for the last. */
static const struct breakdown {
	const char *metrics, *report, *group_by, *figure;
	bool needs_stacks, stands_in;
} breakdowns[] = {
#define WAKEUPS "wakeups,app_wakeups"
#define RATES "wakeups_per_s,app_wakeups_per_s"
#define ENERGY "energy_j,average_w,app_energy_j,app_energy_low_j,app_energy_high_j"
	{ WAKEUPS, "wakeups", "kind,cause,process,thread", .figure = "count" },
	{ WAKEUPS, "wakeups", "source-line", "count", .needs_stacks = true },
	{ RATES, "wakeups", "kind,cause,process,thread", .figure = "per_second" },
	{ RATES, "wakeups", "source-line", "per_second", .needs_stacks = true },
	{ "app_thread_wakeups", "processes", "process,thread", .figure = "thread_wakeups" },
	{ ENERGY, "processes", "process", .figure = "joules" },
	{ "energy_j,average_w", "energy", "domain", "joules", .stands_in = true },
	{ "duration_s,elapsed_s,app_cpu_s,busy_percent,busy_mhz,average_mhz,requested_mhz",
	  "processes", "process", .figure = "cpu_s" },
};

/* To keep the table narrow. */
static void hide_other_figures(struct table *table, const char *figure)
{
	AUTO_FREE char *shown =
		xasprintf("function,%1$s,%1$s_a,%1$s_b,%1$s" DIFFERENCE_SUFFIX, figure);

	for (size_t i = 0; i < table->column_count; i++)
		if (table->columns[i].merge != MERGE_KEY &&
		    !list_has(shown, table->columns[i].name))
			table->columns[i].flags |= COLUMN_INTERNAL;
	table_hide_empty_columns(table);
}

static bool print_breakdown(FILE *out, const struct breakdown *breakdown, const char *metric,
			    const struct set *sets, size_t count, bool by_growth,
			    struct set_report job)
{
	AUTO_FREE char *order =
		xasprintf("%s%s", breakdown->figure, count > 1 && !by_growth ? "_b" : "");
	struct fold_options range = job.options;
	bool is_apps = starts_with(metric, "app_"),
	     is_wakeups = streq(breakdown->report, "wakeups");
	char *filter = is_apps ? "app=1" : "cause!=powerprof";
	AUTO_FREE char *error = NULL;
	bool has_rows;

	job.report = report_named(breakdown->report);
	job.query =
		(struct query){ (char *)breakdown->group_by,	   &filter, is_apps || is_wakeups,
				&(struct sort_key){ order, true }, 1,	    .limit = TOP_ROWS };
	job.options = lean_fold_options(job.report, &job.query);
	job.options.range_from = range.range_from;
	job.options.range_to = range.range_to;
	error = set_report_run(&job, sets, count);
	has_rows = !error && job.table.row_count;
	if (has_rows) {
		hide_other_figures(&job.table, breakdown->figure);
		fputc('\n', out);
		render_text(out, &job.table, "    ");
	}
	set_report_release(&job);
	return has_rows;
}

void contributors_print(FILE *out, const char *metric, const struct outcomes *subject,
			const struct outcomes *baseline, const struct set_report *job)
{
	const struct set sets[] = { *(baseline->count ? baseline : subject)->set, *subject->set };
	bool grew =
		outcomes_estimate(subject, metric).mean > outcomes_estimate(baseline, metric).mean;
	bool shown = false;

	for (size_t i = 0; i < ARRAY_SIZE(breakdowns); i++) {
		const struct breakdown *breakdown = &breakdowns[i];

		if (list_has(breakdown->metrics, metric) && !(breakdown->stands_in && shown) &&
		    (!breakdown->needs_stacks || subject->runs->has_stacks))
			shown |= print_breakdown(out, breakdown, metric, sets,
						 baseline->count ? 2 : 1, grew, *job);
	}
	if (shown)
		fputc('\n', out);
}
