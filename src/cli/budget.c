// SPDX-License-Identifier: GPL-2.0-only
/* -budget: on a result that is there, or after a collection. */
#include "cli/cli.h"
#include "compare/contributors.h"
#include "report/text.h"

#define JUDGED (ACTION_COLLECT | ACTION_COMPARE | ACTION_REPORT)

static const struct column columns[] = {
	{ .name = "budget", COLUMN_TEXT },    { .name = "metric", COLUMN_TEXT },
	{ .name = "value", COLUMN_MIXED },    { .name = "limit", COLUMN_MIXED },
	{ .name = "baseline", COLUMN_MIXED }, { .name = "verdict", COLUMN_TEXT },
	{ .name = "reason", COLUMN_TEXT },
};

struct trial {
	const struct arguments *arguments;
	struct set subject_set, baseline_set;
	struct outcomes subject, baseline;
};

static const char *verdict_of(const struct ruling *ruling)
{
	return ruling->reason ? "unmeasured" : ruling->passes ? "met" : "missed";
}

static void print_ruling(FILE *out, const struct budget *budget, const struct ruling *ruling)
{
	AUTO_FREE char *value = cell_text(&columns[2], NUMBER(ruling->value));
	AUTO_FREE char *limit = cell_text(&columns[2], NUMBER(ruling->limit));
	AUTO_FREE char *baseline = cell_text(&columns[2], NUMBER(ruling->baseline));

	text_print(out, "Budget %s: %s: %s", verdict_of(ruling), budget->text,
		   ruling->reason ?: "");
	if (!ruling->reason)
		fprintf(out, "it is %s, and the limit is %s", value, limit);
	if (!ruling->reason && !isnan(ruling->baseline))
		fprintf(out, " (baseline %s)", baseline);
	fputc('\n', out);
	fflush(out);
}

static bool judge_one(FILE *out, const struct trial *trial, const struct budget *budget,
		      struct table *table)
{
	const struct arguments *arguments = trial->arguments;
	struct ruling ruling = budget_judge(budget, &trial->subject, &trial->baseline);
	AUTO_FREE char *doubt = outcomes_doubt(&trial->subject, budget->metric);
	struct set_report job = { .options = { .range_from = arguments->range_from,
					       .range_to = arguments->range_to },
				  .search = search_for(arguments, NULL) };

	TABLE_ROW(table, TEXT(budget->text), TEXT(budget->metric), NUMBER(ruling.value),
		  NUMBER(ruling.limit), NUMBER(ruling.baseline), TEXT(verdict_of(&ruling)),
		  TEXT(ruling.reason));
	if (!ruling.passes || !arguments->quiet)
		print_ruling(out, budget, &ruling);
	if (ruling.passes && doubt)
		complain("%s: %s", budget->metric, doubt);
	if (!ruling.passes && !ruling.reason)
		contributors_print(out, budget->metric, &trial->subject, &trial->baseline, &job);
	free(ruling.reason);
	return ruling.passes;
}

static char *read_side(const struct arguments *arguments, const char *path, struct set *set,
		       struct outcomes *outcomes)
{
	return set_open(set, path)
		       ?: outcomes_read(outcomes, set, arguments->range_from, arguments->range_to);
}

/* Says how each went on "out", and fills the table. Returns the exit status. */
static int judge(FILE *out, const struct arguments *arguments, const char *result,
		 const char *baseline, struct table *table)
{
	struct trial trial = { .arguments = arguments };
	char *error = read_side(arguments, result, &trial.subject_set, &trial.subject);
	int status = EXIT_SUCCESS;

	if (!error && baseline)
		error = read_side(arguments, baseline, &trial.baseline_set, &trial.baseline);
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < arguments->budget.count && !error; i++)
		if (!judge_one(out, &trial, &arguments->budget.budgets[i], table))
			status = EXIT_OVER_BUDGET;
	if (!error && outcomes_estimate(&trial.subject, "app_exit").mean > 0 &&
	    !(arguments->action & COLLECTING))
		complain("the app of %s failed, so it may not have done all its work", result);
	outcomes_release(&trial.subject);
	outcomes_release(&trial.baseline);
	set_release(&trial.subject_set);
	set_release(&trial.baseline_set);
	return error ? fail(EXIT_FAILURE, error) : status;
}

int judge_result(FILE *out, const struct arguments *arguments, const char *result,
		 const char *baseline)
{
	struct table table = { 0 };
	int status;

	if (!arguments->budget.count)
		return EXIT_SUCCESS;
	if (!result)
		return EXIT_OVER_BUDGET;
	if (!arguments->quiet)
		fputc('\n', out);
	status = judge(out, arguments, result, baseline, &table);
	table_release(&table);
	return status ? EXIT_OVER_BUDGET : EXIT_SUCCESS;
}

static int run_budget(const struct arguments *arguments)
{
	bool is_text = arguments->format == FORMAT_TEXT;
	struct table table = { 0 };
	char *error = NULL;
	AUTO_FREE char *result = result_find(arguments->result, &error);
	FILE *out = result ? output_open(arguments) : NULL;
	int status;

	if (!out)
		return error ? fail(EXIT_FAILURE, error) : EXIT_FAILURE;
	status = judge(is_text ? out : stderr, arguments, result, arguments->budget.baseline,
		       &table);
	if (!is_text && table.row_count)
		output_table(out, arguments, &table);
	table_release(&table);
	return output_close(out, arguments) ?: status;
}

HANDLER(add_budget)
{
	return budget_parse(APPEND(arguments->budget.budgets, arguments->budget.count), value);
}

HANDLER(set_baseline)
{
	if (arguments->budget.baseline)
		return "given once";
	arguments->budget.baseline = value;
	return access(value, R_OK | X_OK) ? "a result folder that you can read" : NULL;
}

static const struct option_spec specs[] = {
	{ "budget", NULL, add_budget, JUDGED, ACTION_BUDGET, .run = run_budget },
	{ "baseline", NULL, set_baseline, .actions = JUDGED | ACTION_BUDGET },
};

char *why_baseline_is_needed(const struct budget_arguments *given)
{
	for (size_t i = 0; !given->baseline && i < given->count; i++)
		if (given->budgets[i].kind != LIMIT_ABSOLUTE)
			return xasprintf("-budget '%s' is relative, so it needs a -baseline",
					 given->budgets[i].text);
	return NULL;
}

static char *check(const struct arguments *arguments)
{
	const struct budget_arguments *given = &arguments->budget;
	AUTO_FREE char *names = given->count ? metric_names() : NULL;

	if (given->baseline && !given->count)
		return xstrdup("-baseline needs a -budget, such as 'energy_j<=+5%'");
	for (const struct budget *budget = given->budgets; budget < given->budgets + given->count;
	     budget++)
		if (!list_has(names, budget->metric))
			return xasprintf("-budget: '%s' is not a summary metric: %s",
					 budget->metric, names);
	/* One folder may hold both of a report's results. */
	return arguments->action & (ACTION_COMPARE | ACTION_REPORT) ? NULL
								    : why_baseline_is_needed(given);
}

static void release(struct arguments *arguments)
{
	for (size_t i = 0; i < arguments->budget.count; i++)
		free(arguments->budget.budgets[i].metric);
	free(arguments->budget.budgets);
}

const struct option_group budget_options = { specs, ARRAY_SIZE(specs), check, release };
