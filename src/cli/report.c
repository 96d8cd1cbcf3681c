// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"
#include "record/result.h"
#include "report/caveats.h"
#include "report/reports.h"

static char *no_such_report(const char *name)
{
	char *message = xasprintf("no report is named '%s'; there are:", name);

	for (size_t i = 0; i < report_count; i++) {
		AUTO_FREE char *line = xasprintf("  %-10s %s", reports[i].name, reports[i].purpose);

		append_text(&message, "\n", line);
	}
	return message;
}

/* On standard error, so that CSV and JSON stay pure and a script's user still sees them. */
static void print_caveats(const struct arguments *arguments, const struct report *report,
			  const struct report_input *input, const struct table *table)
{
	struct caveats caveats;

	caveats_find(&caveats, input->catalog, input->stretches, input->count);
	if (!arguments->quiet && table->row_count && !table->warning &&
	    report_shows_code(report, input->query))
		caveats_find_in_code(&caveats, input->catalog, !report->is_of_samples);
	complain_of(&caveats);
	if (table->warning)
		complain("%s", table->warning);
	if (arguments->quiet || table->warning)
		return;
	if (report->needs && !table->row_count && !arguments->query.filter_count) {
		AUTO_FREE char *why = why_missing(input->catalog, report->needs);

		complain("no rows: %s", why);
	} else if (report->attributes && !report->is_of_samples &&
		   arguments->format == FORMAT_TEXT &&
		   isnan(stretch_energy(input->stretches).total)) {
		AUTO_FREE char *why = why_no_energy(input->catalog);

		complain("energy is unavailable: %s", why);
	}
}

static int print_report(const struct arguments *arguments, const struct report *report,
			const struct fold *fold, const struct search *search)
{
	AUTO_FREE struct stretch *stretches = stretches_of(fold);
	struct report_input input = { &fold->catalog,	 stretches, slices_count(&fold->slices),
				      &arguments->query, search,    arguments->skip_frames };
	const struct schedule *schedule = &fold->catalog.schedule;
	struct table table;
	char *error = report_run(report, &input, &table);
	int status = EXIT_FAILURE;
	FILE *out;

	if (error) {
		status = fail(EXIT_USAGE, error);
	} else if (arguments->range_from &&
		   slices_begin(&fold->slices) >= slices_end(&fold->slices)) {
		complain("-time-filter starts after the end of this result, at %.3f s",
			 to_seconds(schedule->horizon - schedule->origin));
	} else if ((out = output_open(arguments))) {
		output_table(out, arguments, &table);
		status = output_close(out, arguments) ?: table.warning && !table.row_count;
		print_caveats(arguments, report, &input, &table);
	}
	table_release(&table);
	return status;
}

int run_report(const struct arguments *arguments)
{
	const struct report *report = report_named(arguments->operand);
	AUTO_FREE char *result = NULL;
	struct fold_options options;
	char *error = NULL;
	struct search search;
	struct fold fold;
	int status;

	if (!report)
		return fail(EXIT_USAGE, no_such_report(arguments->operand));
	if (arguments->query.subject && !report->is_of_samples)
		return fail(EXIT_USAGE, xstrdup("-source-object goes with -report hotspots"));
	if (arguments->query.subject)
		report = report_named(list_has(arguments->query.group_by, "address") ||
						      streq(report->name, "assembly")
					      ? "assembly"
					      : "source");
	result = result_find(arguments->result, &error);
	if (!result)
		return fail(EXIT_FAILURE, error);
	options = report_fold_options(report);
	options.range_from = arguments->range_from;
	options.range_to = arguments->range_to;
	options.step = arguments->collect.interval_ns;
	error = fold_result(&fold, &options, result);
	search = search_for(arguments, result);
	if (!error && report_shows_code(report, &arguments->query))
		error = symbols_load(&fold.catalog, &search);
	status =
		error ? fail(EXIT_FAILURE, error) : print_report(arguments, report, &fold, &search);
	fold_release(&fold);
	return status;
}
