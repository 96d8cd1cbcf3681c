// SPDX-License-Identifier: GPL-2.0-only
/* The options that many actions share, and the actions that have none of their own. */
#include "cli/cli.h"

#define WITH_RESULT (~(ACTION_CHECK | ACTION_LIVE | ACTION_METRICS | ACTION_VIEW))
#define WITH_CODE (WITH_RESULT | ACTION_VIEW)

HANDLER(set_result)
{
	if (arguments->second_result)
		return "given at most twice";
	if (arguments->result)
		arguments->second_result = value;
	else
		arguments->result = arguments->collect.result_pattern = value;
	return *value ? NULL : "a folder's name";
}

HANDLER(set_quiet)
{
	arguments->quiet = true;
	return NULL;
}

HANDLER(add_search_dir)
{
	*APPEND(arguments->search_dirs, arguments->search_dir_count) = value;
	return access(value, F_OK) ? "a folder or file that is there" : NULL;
}

static const struct option_spec specs[] = {
	{ "command", .is = ACTION_COMMAND, run_command },
	{ "check", .is = ACTION_CHECK, run_check, .is_flag = true },
	{ "finalize", .is = ACTION_FINALIZE, run_finalize, .is_flag = true },
	{ "view", NULL, set_result, .is = ACTION_VIEW, run_view },
	{ "help", "h", .is = ACTION_HELP, run_help, .is_flag = true },
	{ "version", .is = ACTION_VERSION, run_version, .is_flag = true },
	{ "result-dir", "r", set_result, .actions = WITH_RESULT },
	{ "quiet", "q", set_quiet, ANY_ACTION, .is_flag = true },
	{ "search-dir", NULL, add_search_dir, .actions = WITH_CODE & ~ACTION_COMMAND },
};

static char *check(const struct arguments *arguments)
{
	if (arguments->second_result && arguments->action != ACTION_REPORT)
		return xstrdup("only -report takes two results; give -r once");
	return NULL;
}

static void release(struct arguments *arguments)
{
	free(arguments->search_dirs);
}

const struct option_group common_options = { specs, ARRAY_SIZE(specs), check, release };
