// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"
#include "cli/values.h"

#include <getopt.h>

#define BYTES_PER_MB 1000000
#define DEFAULT_DATA_LIMIT_MB 1000ULL
#define SHORTEST_TIME_S 1e-6

/* What getopt returns for entry 0. Lower values are its own. */
#define FIRST_OPTION 256

/* Each takes one option's value, and returns NULL or what the value should have been. */
#define HANDLER(name) \
	static const char *name(struct arguments *arguments, __attribute__((unused)) char *value)

HANDLER(set_operand)
{
	arguments->operand = value;
	return NULL;
}

HANDLER(set_types)
{
	arguments->collect.type_names = value;
	return parse_types(value, &arguments->collect.types);
}

HANDLER(set_result)
{
	if (arguments->result)
		return "given once";
	arguments->result = arguments->collect.result_pattern = value;
	return *value ? NULL : "a folder's name";
}

HANDLER(set_quiet)
{
	arguments->quiet = true;
	return NULL;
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

HANDLER(add_search_dir)
{
	*APPEND(arguments->search_dirs, arguments->search_dir_count) = value;
	return access(value, F_OK) ? "a folder or file that is there" : NULL;
}

HANDLER(set_source_object)
{
	arguments->query.subject = strchrnul(value, '=') + !!strchr(value, '=');
	return starts_with(value, "function=") && *arguments->query.subject ? NULL
									    : "function=NAME";
}

HANDLER(set_skip_frames)
{
	regex_t pattern;

	if (arguments->skip_frames)
		return "given once; join patterns with |";
	if (regcomp(&pattern, value, REG_EXTENDED | REG_NOSUB))
		return "an extended regular expression";
	arguments->skip_frames = memcpy(xcalloc(1, sizeof(pattern)), &pattern, sizeof(pattern));
	return NULL;
}

HANDLER(set_format)
{
	static const char *const names[] = {
		[FORMAT_TEXT] = "text", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json"
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (streq(value, names[i])) {
			arguments->format = i;
			return NULL;
		}
	}
	return "text, csv or json";
}

HANDLER(set_delimiter)
{
	return parse_delimiter(value, &arguments->csv.delimiter);
}

HANDLER(set_decimal_comma)
{
	arguments->csv.decimal_comma = true;
	return NULL;
}

HANDLER(set_output)
{
	arguments->output = value;
	return NULL;
}

HANDLER(add_group_by)
{
	append_text(&arguments->query.group_by, ",", value);
	return NULL;
}

HANDLER(add_filter)
{
	*APPEND(arguments->query.filters, arguments->query.filter_count) = value;
	return NULL;
}

HANDLER(set_time_filter)
{
	return parse_range(value, &arguments->range_from, &arguments->range_to);
}

HANDLER(set_limit)
{
	uint64_t limit = 0;
	const char *error = parse_count(value, &limit);

	arguments->query.limit = limit;
	return error;
}

static const char *add_sorts(struct query *query, char *columns, bool descending)
{
	for (const char *column; (column = strsep(&columns, ","));)
		*APPEND(query->sorts, query->sort_count) = (struct sort_key){ column, descending };
	return NULL;
}

HANDLER(sort_ascending)
{
	return add_sorts(&arguments->query, value, false);
}

HANDLER(sort_descending)
{
	return add_sorts(&arguments->query, value, true);
}

#define TABLES (ACTION_REPORT | ACTION_CHECK)
#define SOURCES (ACTION_COLLECT | ACTION_CHECK | ACTION_LIVE)
#define ANY_ACTION (~0U)

static const struct option_spec {
	const char *name, *short_name;
	const char *(*take)(struct arguments *arguments, char *value);
	unsigned int actions; /* that it goes with */
	bool is_action, is_flag;
} specs[] = {
	{ "collect", "c", set_types, ACTION_COLLECT, .is_action = true },
	{ "report", "R", set_operand, ACTION_REPORT, .is_action = true },
	{ "command", NULL, set_operand, ACTION_COMMAND, .is_action = true },
	{ "check", NULL, set_operand, ACTION_CHECK, .is_action = true, .is_flag = true },
	{ "finalize", NULL, set_operand, ACTION_FINALIZE, .is_action = true, .is_flag = true },
	{ "view", NULL, set_result, ACTION_VIEW, .is_action = true },
	{ "live", NULL, set_live, ACTION_COLLECT | ACTION_LIVE, .is_flag = true },
	{ "help", "h", set_operand, ACTION_HELP, .is_action = true, .is_flag = true },
	{ "version", NULL, set_operand, ACTION_VERSION, .is_action = true, .is_flag = true },
	{ "result-dir", "r", set_result,
	  .actions = ACTION_COLLECT | ACTION_REPORT | ACTION_COMMAND | ACTION_FINALIZE },
	{ "quiet", "q", set_quiet, ANY_ACTION, .is_flag = true },
	{ "duration", "d", set_duration, .actions = ACTION_COLLECT | ACTION_LIVE },
	{ "interval", NULL, set_interval, .actions = ACTION_COLLECT | ACTION_REPORT },
	{ "knob", "k", add_knob, .actions = SOURCES },
	{ "plugin", NULL, add_plugins, .actions = SOURCES },
	{ "require", NULL, add_required, .actions = SOURCES },
	{ "target-pid", NULL, set_target_pid, .actions = ACTION_COLLECT },
	{ "target-process", NULL, set_target_process, .actions = ACTION_COLLECT },
	{ "target-cgroup", NULL, set_target_cgroup, .actions = ACTION_COLLECT },
	{ "run-as", NULL, set_run_as, .actions = ACTION_COLLECT },
	{ "start-paused", NULL, set_start_paused, ACTION_COLLECT, .is_flag = true },
	{ "resume-after", NULL, set_resume_after, .actions = ACTION_COLLECT },
	{ "data-limit", NULL, set_data_limit, .actions = ACTION_COLLECT },
	{ "finalization-mode", NULL, set_finalization, .actions = ACTION_COLLECT },
	{ "search-dir", NULL, add_search_dir,
	  .actions = ACTION_COLLECT | ACTION_REPORT | ACTION_FINALIZE | ACTION_VIEW },
	{ "source-object", NULL, set_source_object, .actions = ACTION_REPORT },
	{ "skip-frames", NULL, set_skip_frames, .actions = ACTION_REPORT },
	{ "format", NULL, set_format, .actions = TABLES },
	{ "csv-delimiter", NULL, set_delimiter, .actions = TABLES },
	{ "decimal-comma", NULL, set_decimal_comma, TABLES, .is_flag = true },
	{ "report-output", NULL, set_output, .actions = TABLES },
	{ "group-by", NULL, add_group_by, .actions = ACTION_REPORT },
	{ "filter", NULL, add_filter, .actions = ACTION_REPORT },
	{ "time-filter", NULL, set_time_filter, .actions = ACTION_REPORT },
	{ "limit", NULL, set_limit, .actions = ACTION_REPORT },
	{ "sort-asc", NULL, sort_ascending, .actions = ACTION_REPORT },
	{ "sort-desc", NULL, sort_descending, .actions = ACTION_REPORT },
};

/* Short forms are long options too, so that "-r=DIR" works. */
static void list_options(struct option *options)
{
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		struct option option = { specs[i].name,
					 specs[i].is_flag ? no_argument : required_argument, NULL,
					 FIRST_OPTION + (int)i };

		*options++ = option;
		option.name = specs[i].short_name;
		if (option.name)
			*options++ = option;
	}
}

static char *take_option(struct arguments *arguments, const struct option_spec *spec, char *value)
{
	const char *expected;

	if (spec->is_action) {
		if (arguments->action && (arguments->action | spec->actions) < ACTION_HELP)
			return xasprintf("-%s is a second action; give one at a time", spec->name);
		arguments->action = MAX(arguments->action, spec->actions);
	}
	expected = spec->take(arguments, value);
	return expected ? xasprintf("-%s '%s': it must be %s", spec->name, value, expected) : NULL;
}

static char *check_together(const struct arguments *arguments, const bool *given)
{
	const struct collect_options *collect = &arguments->collect;
	int subjects = !!collect->app + !!collect->target_pid + !!collect->target_process +
		       !!collect->target_cgroup;

	if (!arguments->action)
		return xstrdup("no action; try: powerprof -collect sleep -- APP");
	if (arguments->action >= ACTION_HELP)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		if (given[i] && !(specs[i].actions & arguments->action))
			return xasprintf("-%s does not go with this action", specs[i].name);
	if (collect->app && arguments->action == ACTION_LIVE)
		return xstrdup(
			"-live alone runs no app; try: powerprof -collect sleep -live -- APP");
	if (collect->app && arguments->action != ACTION_COLLECT)
		return xasprintf("unexpected argument '%s'; a result is named with -r",
				 collect->app[0]);
	if (subjects > 1)
		return xstrdup(
			"give one of an app, -target-pid, -target-process and -target-cgroup");
	if (collect->run_as && !collect->app)
		return xstrdup("-run-as needs an app to run");
	return NULL;
}

char *arguments_parse(struct arguments *arguments, int argc, char **argv)
{
	struct option options[2 * ARRAY_SIZE(specs) + 1] = { 0 };
	bool given[ARRAY_SIZE(specs)] = { false };
	char *error = NULL;
	int found;

	*arguments = (struct arguments){ .collect.data_limit = DEFAULT_DATA_LIMIT_MB * BYTES_PER_MB,
					 .range_to = UINT64_MAX };
	list_options(options);
	while (!error && (found = getopt_long_only(argc, argv, "+:", options, NULL)) != -1) {
		if (found < FIRST_OPTION)
			return xasprintf(found == ':' ? "%s needs a value" : "unknown option '%s'",
					 argv[optind - 1]);
		given[found - FIRST_OPTION] = true;
		error = take_option(arguments, &specs[found - FIRST_OPTION], optarg);
	}
	if (arguments->live && !arguments->action)
		arguments->action = ACTION_LIVE;
	if (optind < argc)
		arguments->collect.app = argv + optind;
	/* Where the decimal mark is a comma, spreadsheets expect semicolons. */
	if (!arguments->csv.delimiter)
		arguments->csv.delimiter = arguments->csv.decimal_comma ? ';' : ',';
	return error ?: check_together(arguments, given);
}

void arguments_release(struct arguments *arguments)
{
	free(arguments->collect.knobs);
	free(arguments->collect.plugins);
	free(arguments->collect.require);
	free(arguments->query.group_by);
	free(arguments->query.filters);
	free(arguments->query.sorts);
	free(arguments->search_dirs);
	if (arguments->skip_frames)
		regfree(arguments->skip_frames);
	free(arguments->skip_frames);
}
