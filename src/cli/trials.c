// SPDX-License-Identifier: GPL-2.0-only
/* A collection: once, or again and again. */
#include "cli/cli.h"
#include "compare/comparison.h"

static void print_means(FILE *out, const char *path)
{
	struct outcomes outcomes = { 0 };
	struct set set;
	char *error = set_open(&set, path) ?: outcomes_read(&outcomes, &set, 0, FOREVER);

	if (error) {
		fail(EXIT_FAILURE, error);
	} else {
		outcomes_print(out, &outcomes);
		print_set_hints(out, path, set.runs[0], outcomes.runs->has_stacks);
	}
	outcomes_release(&outcomes);
	set_release(&set);
}

int run_collect(const struct arguments *arguments)
{
	const struct compare_arguments *compare = &arguments->compare;
	bool repeats = compare->repeat || compare->warmup;
	FILE *out = arguments->collect.app ? stderr : stdout;
	AUTO_FREE char *result = NULL;
	int status = repeats ? run_rounds(arguments, arguments, 1, compare->repeat ?: 1, &result)
			     : collect_once(arguments, &result);
	int verdict;

	if (result && !arguments->quiet && repeats)
		print_means(out, result);
	else if (result && !arguments->quiet)
		print_digest(out, arguments, result);
	verdict = judge_result(out, arguments, result, arguments->budget.baseline);
	return status ?: verdict;
}
