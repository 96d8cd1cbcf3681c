// SPDX-License-Identifier: GPL-2.0-only
/* The options of a collection. */
#include "cli/cli.h"
#include "cli/values.h"

#define SHORTEST_TIME_S 1e-6

HANDLER(set_types)
{
	if (arguments->collect.type_names)
		return "given once; join types with commas";
	arguments->collect.type_names = value;
	return parse_types(value, &arguments->collect.types);
}

HANDLER(set_live)
{
	arguments->live = arguments->collect.capture_app_output = true;
	return NULL;
}

HANDLER(set_duration)
{
	return parse_amount(value, SHORTEST_TIME_S, NS_PER_S, &arguments->collect.duration_ns);
}

HANDLER(set_interval)
{
	return parse_amount(value, 1, NS_PER_MS, &arguments->collect.interval_ns);
}

HANDLER(add_knob)
{
	*APPEND(arguments->collect.knobs, arguments->collect.knob_count) = value;
	if (streq(value, "sampling-mode=hw"))
		append_text(&arguments->collect.require, ",", "hotspots");
	return parse_knob(value);
}

HANDLER(add_plugins)
{
	append_text(&arguments->collect.plugins, ",", value);
	return NULL;
}

HANDLER(add_required)
{
	append_text(&arguments->collect.require, ",", value);
	return NULL;
}

HANDLER(set_target_pid)
{
	uint64_t pid = 0;
	const char *error = parse_count(value, &pid);

	arguments->collect.target_pid = (pid_t)pid;
	return error;
}

HANDLER(set_target_process)
{
	arguments->collect.target_process = value;
	return *value ? NULL : "a process's name";
}

HANDLER(set_target_cgroup)
{
	arguments->collect.target_cgroup = value;
	return *value ? NULL : "a cgroup's path";
}

HANDLER(set_run_as)
{
	arguments->collect.run_as = value;
	return NULL;
}

HANDLER(set_start_paused)
{
	arguments->collect.start_paused = true;
	return NULL;
}

HANDLER(set_resume_after)
{
	return parse_amount(value, SHORTEST_TIME_S, NS_PER_S, &arguments->collect.resume_after_ns);
}

HANDLER(set_data_limit)
{
	return parse_amount(value, 0, BYTES_PER_MB, &arguments->collect.data_limit);
}

HANDLER(set_finalization)
{
	arguments->collect.finalization = value;
	return list_has("full,deferred,none", value) ? NULL : "full, deferred or none";
}

static const struct option_spec specs[] = {
	{ "collect", "c", set_types, ACTION_COMPARE | ACTION_BOOT | ACTION_METRICS, ACTION_COLLECT,
	  .run = run_collect },
	{ "live", NULL, set_live, ACTION_COLLECT, ACTION_LIVE, run_live, .is_flag = true },
	{ "duration", "d", set_duration, .actions = COLLECTING | ACTION_LIVE | ACTION_METRICS },
	{ "interval", NULL, set_interval,
	  .actions = COLLECTING | ACTION_REPORT | ACTION_EXPORT | ACTION_METRICS },
	{ "knob", "k", add_knob, .actions = MEASURING },
	{ "plugin", NULL, add_plugins, .actions = MEASURING },
	{ "require", NULL, add_required, .actions = MEASURING },
	{ "target-pid", NULL, set_target_pid, .actions = ACTION_COLLECT },
	{ "target-process", NULL, set_target_process, .actions = ACTION_COLLECT },
	{ "target-cgroup", NULL, set_target_cgroup, .actions = ACTION_COLLECT },
	{ "run-as", NULL, set_run_as, .actions = ACTION_COLLECT | ACTION_COMPARE },
	{ "start-paused", NULL, set_start_paused, ACTION_COLLECT, .is_flag = true },
	{ "resume-after", NULL, set_resume_after, .actions = COLLECTING },
	{ "data-limit", NULL, set_data_limit, .actions = COLLECTING },
	{ "finalization-mode", NULL, set_finalization, .actions = COLLECTING },
};

static char *check(const struct arguments *arguments)
{
	const struct collect_options *collect = &arguments->collect;
	int subjects = !!collect->app + !!collect->target_pid + !!collect->target_process +
		       !!collect->target_cgroup;

	if (collect->app && arguments->action == ACTION_LIVE)
		return xstrdup(
			"-live alone runs no app; try: powerprof -collect sleep -live -- APP");
	if (collect->app && arguments->action == ACTION_COMPARE)
		return xasprintf("unexpected argument '%s'; put each command of -compare in quotes",
				 collect->app[0]);
	if (collect->app && arguments->action != ACTION_COLLECT)
		return xasprintf("unexpected argument '%s'; a result is named with -r",
				 collect->app[0]);
	if (subjects > 1)
		return xstrdup(
			"give one of an app, -target-pid, -target-process and -target-cgroup");
	if (collect->run_as && !collect->app && arguments->action != ACTION_COMPARE)
		return xstrdup("-run-as needs an app to run");
	return NULL;
}

static void release(struct arguments *arguments)
{
	free(arguments->collect.knobs);
	free(arguments->collect.plugins);
	free(arguments->collect.require);
}

const struct option_group collect_options = { specs, ARRAY_SIZE(specs), check, release };
