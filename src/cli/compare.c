// SPDX-License-Identifier: GPL-2.0-only
/* -compare, and the options that repeat a collection. */
#include "cli/cli.h"
#include "cli/values.h"
#include "collect/workload.h"
#include "compare/comparison.h"

#include <ctype.h>

#define DEFAULT_ROUNDS 10
#define MOST_ROUNDS 10000
#define IDLE_NS NS_PER_S

static void print_result(FILE *out, const struct arguments *arguments, const char *path,
			 const struct outcomes *arms)
{
	struct comparison comparison;
	struct table table;

	comparison_make(&comparison, arms);
	comparison_table(&comparison, &table);
	if (arguments->format == FORMAT_TEXT)
		comparison_print(out, &comparison, arguments->compare.commands);
	else
		output_table(out, arguments, &table);
	if (arguments->format == FORMAT_TEXT && !arguments->quiet)
		print_set_hints(out, path, arms[ARM_B].set->runs[0], arms->runs->has_stacks);
	table_release(&table);
	comparison_release(&comparison);
}

static int conclude(const struct arguments *arguments, const char *path, size_t arm_count)
{
	struct outcomes arms[ARM_COUNT] = { 0 };
	struct set sets[ARM_COUNT] = { 0 };
	struct caveats caveats = { 0 };
	int status = EXIT_OWN_FAILURE;
	char *error = NULL;
	FILE *out;

	for (size_t arm = 0; arm < arm_count && !error; arm++)
		error = set_open_arm(&sets[arm], path, arm)
				?: outcomes_read(&arms[arm], &sets[arm], 0, FOREVER);
	if (error) {
		fail(status, error);
	} else {
		/* The runs took long, so a file that cannot be written must not cost the answer. */
		out = output_open(arguments);
		print_result(out ?: stdout, arguments, path, arms);
		if (out && !output_close(out, arguments))
			status = judge_result(stderr, arguments, sets[ARM_B].path,
					      arguments->budget.baseline ?: sets[ARM_A].path);
	}
	for (size_t arm = 0; arm < arm_count; arm++) {
		caveats_merge(&caveats, &arms[arm].caveats, NULL);
		outcomes_release(&arms[arm]);
		set_release(&sets[arm]);
	}
	complain_of(&caveats);
	return status;
}

/* When -d ends a single program, the signal should reach it and not a shell. */
static char *script_for(const struct arguments *arguments, const char *command)
{
	bool is_single = !strpbrk(command, ";&|(){}#!\n") &&
			 command[strcspn(command, "= ")] != '=' &&
			 !isspace((unsigned char)*command);

	return xasprintf("%s%s", arguments->collect.duration_ns && is_single ? "exec " : "",
			 command);
}

static int run_compare(const struct arguments *arguments)
{
	const struct compare_arguments *compare = &arguments->compare;
	size_t arm_count = compare->subtracts_idle ? ARM_COUNT : ARM_IDLE;
	AUTO_FREE char *a = script_for(arguments, compare->commands[ARM_A]);
	AUTO_FREE char *b = script_for(arguments, compare->commands[ARM_B]);
	struct arguments arms[ARM_COUNT] = { *arguments };
	AUTO_FREE char *path = NULL;
	int status, verdict;

	if (!arms->collect.types) {
		arms->collect.types = PP_COLLECT_SLEEP;
		arms->collect.type_names = "sleep";
	}
	arms[ARM_B] = arms[ARM_IDLE] = arms[ARM_A];
	arms[ARM_A].collect.app = (char *[]){ "sh", "-c", "--", a, NULL };
	arms[ARM_B].collect.app = (char *[]){ "sh", "-c", "--", b, NULL };
	arms[ARM_IDLE].collect.duration_ns = IDLE_NS;
	arms[ARM_IDLE].collect.resume_after_ns = 0;
	arms[ARM_IDLE].collect.run_as = NULL;
	status = run_rounds(arguments, arms, arm_count, compare->repeat ?: DEFAULT_ROUNDS, &path);
	verdict = path ? conclude(arguments, path, arm_count) : EXIT_OWN_FAILURE;
	return status ?: verdict;
}

HANDLER(add_command)
{
	char **commands = arguments->compare.commands;

	if (commands[ARM_B])
		return "given once, with two commands";
	commands[commands[ARM_A] ? ARM_B : ARM_A] = value;
	return *value && *value != '-' ? NULL : "two commands, each in quotes";
}

static const char *parse_rounds(const char *text, uint64_t *rounds)
{
	return parse_count(text, rounds) ?: *rounds > MOST_ROUNDS ? "at most 10000" : NULL;
}

HANDLER(set_repeat)
{
	return parse_rounds(value, &arguments->compare.repeat);
}

HANDLER(set_warmup)
{
	arguments->compare.warmup = 0;
	return streq(value, "0") ? NULL : parse_rounds(value, &arguments->compare.warmup);
}

HANDLER(set_subtract_idle)
{
	arguments->compare.subtracts_idle = true;
	append_text(&arguments->collect.require, ",", "energy");
	return NULL;
}

static const struct option_spec specs[] = {
	{ "compare", NULL, add_command, .is = ACTION_COMPARE, run_compare, .takes_two = true },
	{ "repeat", NULL, set_repeat, .actions = ACTION_COLLECT | ACTION_COMPARE },
	{ "warmup", NULL, set_warmup, .actions = ACTION_COLLECT | ACTION_COMPARE },
	{ "subtract-idle", NULL, set_subtract_idle, ACTION_COMPARE, .is_flag = true },
};

static char *check(const struct arguments *arguments)
{
	const struct collect_options *collect = &arguments->collect;
	bool repeats = arguments->compare.repeat || arguments->compare.warmup;

	if (arguments->remote.detach &&
	    (repeats || arguments->budget.count || arguments->action == ACTION_COMPARE))
		return xstrdup(
			"-detach does not wait for a run, so none can be repeated or judged");
	if (repeats && arguments->live)
		return xstrdup("-live shows a single run; leave out -repeat and -warmup");
	if (repeats && arguments->action == ACTION_COLLECT && !collect->app &&
	    !collect->duration_ns)
		return xstrdup("a run that is repeated needs an end: give an app, or -d");
	return NULL;
}

const struct option_group compare_options = { specs, ARRAY_SIZE(specs), .check = check };
