// SPDX-License-Identifier: GPL-2.0-only
#include "report/reports.h"

#include "advice/advice.h"
#include "report/samples.h"

const struct report reports[] = {
	{ "summary", "the headline figures", build_summary, .attributes = true },
	{ "wakeups", "what woke the CPUs", build_wakeups, .needs = "wakeups" },
	{ "processes", "CPU time, wake-ups and joules", build_processes, .needs = "wakeups",
	  .attributes = true },
	{ "hotspots", "the time in each function itself", build_hotspots, "hotspots",
	  .attributes = true, .is_of_samples = true },
	{ "top-down", "the tree of calls", build_top_down, "hotspots", .attributes = true,
	  .is_of_samples = true },
	{ "callstacks", "the time in each whole stack", build_callstacks, "hotspots",
	  .attributes = true, .is_of_samples = true },
	{ "source", "a function's source, with the time on each line", build_source, "hotspots",
	  .attributes = true, .is_of_samples = true },
	{ "assembly", "a function's instructions, with the time on each", build_assembly,
	  "hotspots", .attributes = true, .is_of_samples = true },
	{ "cstates", "time in each idle state", build_cstates, .needs = "idle" },
	{ "pstates", "time at each frequency", build_pstates, .needs = "frequency" },
	{ "cpus", "each CPU's load and speed", build_cpus, .needs = NULL },
	{ "energy", "joules and watts by meter", build_energy, .needs = "energy" },
	{ "counters", "temperatures, throttling and plugins' counters", build_counters,
	  .needs = "temperature" },
	{ "timeline", "every series, interval by interval", build_timeline,
	  .slicing = SLICE_BY_STEP },
	{ "phases", "the stretches between marks", build_phases, .slicing = SLICE_BY_PHASE },
	{ "achieved", "what each requested idle state achieved", build_achieved, .needs = "apwr" },
	{ "devices", "each device's time active and suspended", build_devices, .needs = "devices" },
	{ "wakelocks", "what kept the machine from suspending", build_wakelocks,
	  .needs = "wakelocks" },
	{ "suspend", "each suspend, what ended it and what it cost", build_suspend,
	  .needs = "suspend" },
	{ "advice", "findings, worst first, with evidence and a remedy", build_advice,
	  .may_be_empty = true, .print_text = advice_print },
	{ "sources", "which plugins ran, and why the others did not", build_sources,
	  .needs = NULL },
};

const size_t report_count = ARRAY_SIZE(reports);

const struct report *report_named(const char *name)
{
	for (size_t i = 0; i < report_count; i++)
		if (streq(reports[i].name, name))
			return &reports[i];
	return NULL;
}

bool report_shows_code(const struct report *report, const struct query *query)
{
	static const char *const columns[] = { "function",  "source-line",     "module",
					       "callstack", "waker_callstack", "waker_code",
					       "timeout_ms" };

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		if (report->build == build_wakeups && query_uses(query, columns[i]))
			return true;
	return report->is_of_samples || report->build == build_advice;
}

struct fold_options report_fold_options(const struct report *report)
{
	return (struct fold_options){ .slicing = report->slicing,
				      .range_to = FOREVER,
				      .machine_wide = report->slicing != SLICE_WHOLE,
				      .attribute = report->attributes };
}

struct fold_options lean_fold_options(const struct report *report, const struct query *query)
{
	static const char of_tasks[] = "summary,wakeups,processes";
	static const char of_machine[] = "cstates,pstates,cpus,energy,counters,achieved,devices,"
					 "wakelocks,suspend,sources";
	struct fold_options options = report_fold_options(report);
	struct sample_keys keys = sample_keys_of(query);

	options.without_tasks = list_has(of_machine, report->name);
	options.without_code = !report_shows_code(report, query);
	options.only_sampled_sites = list_has("hotspots,source,assembly", report->name) &&
				     !keys.thread && !keys.cpu && !keys.stack;
	options.tasks_anywhere = (list_has(of_tasks, report->name) || report->is_of_samples) &&
				 !query_uses(query, "cpu");
	return options;
}

void caveats_of_report(struct caveats *caveats, const struct report *report,
		       const struct report_input *input, const struct table *table, bool hints)
{
	caveats_find(caveats, input->catalog, input->stretches, input->count);
	if (table->warning) {
		caveats_add(caveats, xstrdup(table->warning));
	} else if (hints && table->row_count && report_shows_code(report, input->query)) {
		caveats_find_in_code(caveats, input->catalog, !report->is_of_samples);
	} else if (hints && report->needs && !table->row_count && !input->query->filter_count) {
		caveats_add_no_rows(caveats, input->stretches, report->needs);
	}
}

char *report_run(const struct report *report, const struct report_input *input,
		 struct table *result)
{
	struct table table = { 0 };
	char *error;

	report->build(&table, input);
	error = query_run(input->query, &table, result);
	table_release(&table);
	return error;
}
