/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CLI_BUDGET_H
#define CLI_BUDGET_H

#include "cli/options.h"
#include "compare/budget.h"

#define EXIT_OVER_BUDGET 3

struct budget_arguments {
	struct budget *budgets;
	size_t count;
	const char *baseline;
};

/*
 * Holds a result that was just collected or reported to the budgets, if there are any. "result" and
 * "baseline" may be NULL. Returns the exit status.
 */
int judge_result(FILE *out, const struct arguments *arguments, const char *result,
		 const char *baseline);
/* For a result on its own: NULL, or which budget is relative and has nothing to count from. */
char *why_baseline_is_needed(const struct budget_arguments *given);

#endif
