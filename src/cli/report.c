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
	for (size_t i = 0; i < caveats.count; i++)
		complain("%s", caveats.texts[i]);
	caveats_release(&caveats);
	if (arguments->quiet)
		return;
	if (report->needs && !table->row_count && !arguments->query.filter_count) {
		AUTO_FREE char *why = why_missing(input->catalog, report->needs);

		complain("no rows: %s", why);
	} else if (report->attributes && arguments->format == FORMAT_TEXT &&
		   isnan(stretch_energy(input->stretches).total)) {
		AUTO_FREE char *why = why_no_energy(input->catalog);

		complain("energy is unavailable: %s", why);
	}
}

static int print_report(const struct arguments *arguments, const struct report *report,
			const struct fold *fold)
{
	AUTO_FREE struct stretch *stretches = stretches_of(fold);
	struct report_input input = { &fold->catalog, stretches, slices_count(&fold->slices),
				      &arguments->query };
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
		status = output_close(out, arguments);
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
	struct fold fold;
	int status;

	if (!report)
		return fail(EXIT_USAGE, no_such_report(arguments->operand));
	result = result_find(arguments->result, &error);
	if (!result)
		return fail(EXIT_FAILURE, error);
	options = report_fold_options(report);
	options.range_from = arguments->range_from;
	options.range_to = arguments->range_to;
	options.step = arguments->collect.interval_ns;
	error = fold_result(&fold, &options, result);
	status = error ? fail(EXIT_FAILURE, error) : print_report(arguments, report, &fold);
	fold_release(&fold);
	return status;
}
