// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"
#include "compare/set_report.h"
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

	caveats_of_report(&caveats, report, input, table, !arguments->quiet);
	complain_of(&caveats);
	if (!arguments->quiet && !table->warning && table->row_count && report->attributes &&
	    !report->is_of_samples && arguments->format == FORMAT_TEXT &&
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
		if (report->print_text && arguments->format == FORMAT_TEXT)
			report->print_text(out, &table, "");
		else
			output_table(out, arguments, &table);
		status = output_close(out, arguments)
				 ?: table.warning && !table.row_count && !report->may_be_empty;
		print_caveats(arguments, report, &input, &table);
	}
	table_release(&table);
	return status;
}

static struct fold_options options_for(const struct arguments *arguments,
				       const struct report *report)
{
	struct fold_options options = lean_fold_options(report, &arguments->query);

	options.range_from = arguments->range_from;
	options.range_to = arguments->range_to;
	options.step = arguments->collect.interval_ns;
	return options;
}

static int report_result(const struct arguments *arguments, const struct report *report,
			 const char *result)
{
	struct fold_options options = options_for(arguments, report);
	struct search search = search_for(arguments, result);
	struct fold fold;
	char *error = fold_result(&fold, &options, result);
	int status;

	if (!error && report_shows_code(report, &arguments->query))
		error = symbols_load(&fold.catalog, &search);
	status =
		error ? fail(EXIT_FAILURE, error) : print_report(arguments, report, &fold, &search);
	fold_release(&fold);
	return status;
}

/* Paragraphs do not fit a row, and the report of each run has them. */
static void narrow(struct table *table, const struct report *report)
{
	for (size_t i = 0; report->print_text && i < table->column_count; i++)
		if (list_has("evidence,remedy,command", table->columns[i].name))
			table->columns[i].flags |= COLUMN_INTERNAL;
	table_hide_empty_columns(table);
}

static int report_sets(const struct arguments *arguments, const struct report *report,
		       const struct set *sets, size_t count)
{
	struct set_report job = { report,
				  arguments->query,
				  options_for(arguments, report),
				  search_for(arguments, NULL),
				  arguments->skip_frames,
				  .wants_hints = !arguments->quiet };
	char *error = set_report_run(&job, sets, count);
	int status = EXIT_FAILURE;
	FILE *out;

	if (error) {
		status = fail(job.is_misused ? EXIT_USAGE : EXIT_FAILURE, error);
	} else if ((out = output_open(arguments))) {
		if (arguments->format == FORMAT_TEXT)
			narrow(&job.table, report);
		output_table(out, arguments, &job.table);
		status = output_close(out, arguments);
		complain_of(&job.caveats);
		job.caveats = (struct caveats){ 0 };
	}
	set_report_release(&job);
	return status;
}

/* A comparison's folder stands for its two sides. */
static char *open_sets(const struct arguments *arguments, struct set sets[2])
{
	char *error = NULL;
	AUTO_FREE char *first = result_find(arguments->result, &error), *second = NULL;

	if (!first)
		return error;
	if (!arguments->second_result && is_comparison(first))
		return set_open_arm(&sets[0], first, ARM_A) ?: set_open_arm(&sets[1], first, ARM_B);
	if (arguments->second_result)
		second = result_find(arguments->second_result, &error);
	return error ?: set_open(&sets[0], first) ?: second ? set_open(&sets[1], second) : NULL;
}

int run_report(const struct arguments *arguments)
{
	const struct report *report = report_named(arguments->operand);
	struct set sets[2] = { 0 };
	char *error;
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
	error = open_sets(arguments, sets);
	if (error)
		status = fail(EXIT_FAILURE, error);
	else if (!sets[1].count && (error = why_baseline_is_needed(&arguments->budget)))
		status = fail(EXIT_USAGE, error);
	else if (sets[0].is_repeated || sets[1].count)
		status = report_sets(arguments, report, sets, sets[1].count ? 2 : 1);
	else
		status = report_result(arguments, report, sets[0].path);
	if (!error && status != EXIT_USAGE)
		status = judge_result(stderr, arguments, sets[1].path ?: sets[0].path,
				      arguments->budget.baseline
					      ?: sets[1].path ? sets[0].path
							      : NULL)
				 ?: status;
	set_release(&sets[0]);
	set_release(&sets[1]);
	return status;
}
