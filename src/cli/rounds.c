// SPDX-License-Identifier: GPL-2.0-only
/* The runs of a set or a comparison, round by round. */
#include "cli/cli.h"
#include "collect/workload.h"
#include "report/text.h"
#include "sdk/shell.h"

#include <fcntl.h>

#define CONTROL_NAME "control"

struct rounds {
	const struct arguments *arguments, *arms;
	size_t arm_count, count, finished;
	struct result top, sets[ARM_COUNT];
	char *unfinished;
	unsigned short chance[3];
};

static struct result *set_of(struct rounds *rounds, enum arm arm)
{
	return rounds->arm_count > 1 ? &rounds->sets[arm] : &rounds->top;
}

/* The app may own the set, and could swap it for a link that root would then follow. */
static char *path_within(const struct rounds *rounds, const char *name)
{
	if (geteuid() || rounds->arguments->remote.system)
		return xasprintf("%s/%s", rounds->top.path, name);
	return xasprintf("/proc/self/fd/%d/%s", rounds->top.folder, name);
}

static char *create_folders(struct rounds *rounds)
{
	const struct collect_options *options = &rounds->arms->collect;
	char *error = set_create(&rounds->top, options->result_pattern, options->type_names,
				 rounds->count);

	if (error)
		return error;
	for (size_t arm = 0; rounds->arm_count > 1 && arm < rounds->arm_count && !error; arm++) {
		AUTO_FREE char *path = path_within(rounds, arm_names[arm]);

		error = set_create(&rounds->sets[arm], path, options->type_names, rounds->count);
	}
	rounds->unfinished = path_within(rounds, UNFINISHED_NAME);
	/* So that -command reaches whichever run is under way. */
	(void)!symlinkat(UNFINISHED_NAME "/" CONTROL_NAME, rounds->top.folder, CONTROL_NAME);
	return error;
}

static int own_failure(const struct rounds *rounds, char *message)
{
	return fail(rounds->arms->collect.app ? EXIT_OWN_FAILURE : EXIT_FAILURE, message);
}

static void explain_stop(const struct rounds *rounds, enum arm arm, const char *run, int status)
{
	bool has_begun = !faccessat(rounds->top.folder, UNFINISHED_NAME, F_OK, 0);

	/* Otherwise the collector has said why. */
	if (has_begun && rounds->arm_count > 1 && arm != ARM_IDLE)
		complain("%s: '%s' ended with status %d, so the comparison stops; %s", run,
			 rounds->arguments->compare.commands[arm], status,
			 status == EXIT_NOT_FOUND
				 ? "a program in this folder needs ./ before its name"
				 : "if that is no failure, add '|| true'");
	else if (has_begun)
		complain("%s ended with status %d, so no more follow; it is kept as "
			 "%s/" UNFINISHED_NAME,
			 run, status, rounds->top.path);
}

static int run_arm(struct rounds *rounds, enum arm arm, const char *kind, size_t number, size_t of)
{
	AUTO_FREE char *run =
		xasprintf("%s %zu of %zu%s%s", kind, number, of, rounds->arm_count > 1 ? ", " : "",
			  rounds->arm_count > 1 ? arm_names[arm] : "");
	struct arguments one = rounds->arms[arm];
	int interruption, status;
	char *error;

	one.result = one.collect.result_pattern = rounds->unfinished;
	if (!one.quiet && isatty(STDERR_FILENO))
		complain("%s", run);
	status = collect_apart(&one, &interruption);
	if (interruption) {
		complain("interrupted in %s, which is left out", run);
		return 128 + interruption;
	}
	if (status) {
		explain_stop(rounds, arm, run, status);
		return status;
	}
	error = set_keep_run(&rounds->top, set_of(rounds, arm), kind, number);
	return error ? own_failure(rounds, error) : EXIT_SUCCESS;
}

static int run_round(struct rounds *rounds, const char *kind, size_t number, size_t of,
		     size_t arm_count)
{
	enum arm order[ARM_COUNT];
	int status = EXIT_SUCCESS;

	shuffle_arms(order, arm_count, rounds->chance);
	for (size_t i = 0; i < arm_count && !status; i++)
		status = run_arm(rounds, order[i], kind, number, of);
	return status;
}

static void tidy_up(struct rounds *rounds)
{
	if (rounds->unfinished)
		unlinkat(rounds->top.folder, CONTROL_NAME, 0);
	for (int arm = ARM_COUNT; arm--;) {
		set_discard_if_empty(&rounds->sets[arm]);
		result_release(&rounds->sets[arm]);
	}
	if (rounds->unfinished)
		set_discard_if_empty(&rounds->top);
	result_release(&rounds->top);
	free(rounds->unfinished);
}

int run_rounds(const struct arguments *arguments, const struct arguments *arms, size_t arm_count,
	       size_t count, char **path)
{
	struct rounds rounds = { arguments, arms, arm_count, .count = count };
	size_t warmup = arguments->compare.warmup;
	char *error = create_folders(&rounds);
	int status = error ? own_failure(&rounds, error) : EXIT_SUCCESS;
	uint64_t seed = now_ns();

	memcpy(rounds.chance, &seed, sizeof(rounds.chance));
	for (size_t round = 1; round <= warmup && !status; round++)
		status = run_round(&rounds, "warmup", round, warmup, MIN(arm_count, ARM_IDLE));
	while (rounds.finished < count && !status) {
		status = run_round(&rounds, "run", rounds.finished + 1, count, arm_count);
		rounds.finished += !status;
	}
	*path = drop_file_capabilities() && rounds.finished ? xstrdup(rounds.top.path) : NULL;
	tidy_up(&rounds);
	return status;
}

void print_set_hints(FILE *out, const char *path, const char *run, bool has_stacks)
{
	AUTO_FREE char *quoted = shell_word(path), *quoted_run = shell_word(run);

	text_print(out, "\n  %-18spowerprof -report %s -r %s\n", "Next",
		   has_stacks ? "wakeups -group-by source-line" : "processes", quoted);
	text_print(out, "  %-18spowerprof -view %s\n", "", quoted_run);
}
