/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CLI_COMPARE_H
#define CLI_COMPARE_H

#include "cli/options.h"
#include "compare/set.h"

struct compare_arguments {
	char *commands[2];
	uint64_t repeat, warmup; /* 0 if not given */
	bool subtracts_idle;
};

/*
 * Runs each arm once a round, in a new order each time, and then gives up file capabilities. One
 * arm makes a set, and more a comparison. Sets *path to the folder, which the caller frees, if a
 * round was finished. Returns the exit status of whatever stopped it, or 0.
 */
int run_rounds(const struct arguments *arguments, const struct arguments *arms, size_t arm_count,
	       size_t count, char **path);
/* One collection in a process of its own, which may give up capabilities and take over signals. */
int collect_apart(const struct arguments *arguments, int *interruption);
/* The hints that follow a set or a comparison. */
void print_set_hints(FILE *out, const char *path, const char *run, bool has_stacks);

#endif
