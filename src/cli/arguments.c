// SPDX-License-Identifier: GPL-2.0-only
/* Parses the command line by the groups of options, and finds its action. */
#include "cli/cli.h"

#include <getopt.h>

#define DEFAULT_DATA_LIMIT_MB 1000ULL

/* What getopt returns for the first spec. Lower values are its own. */
#define FIRST_OPTION 256

static const struct option_group *const groups[] = {
	&common_options, &collect_options,   &report_options,  &export_options,
	&import_options, &power_log_options, &metrics_options, &compare_options,
	&budget_options, &remote_options,    &boot_options,
};

static const struct option_spec *spec_at(size_t index)
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); index -= groups[i++]->count)
		if (index < groups[i]->count)
			return &groups[i]->specs[index];
	return NULL;
}

/* Short forms are long options too, so that "-r=DIR" works. */
static struct option *list_options(void)
{
	struct option *options = NULL;
	const struct option_spec *spec;
	size_t count = 0;

	for (int i = 0; (spec = spec_at(i)); i++) {
		struct option option = { spec->name,
					 spec->is_flag ? no_argument : required_argument, NULL,
					 FIRST_OPTION + i };

		*APPEND(options, count) = option;
		option.name = spec->short_name;
		if (option.name)
			*APPEND(options, count) = option;
	}
	(void)APPEND(options, count);
	return options;
}

static char *take_option(struct arguments *arguments, const struct option_spec *spec, char *value)
{
	const char *expected = NULL;

	*APPEND(arguments->given, arguments->given_count) = (struct given_option){ spec, value };
	if (spec->take)
		expected = spec->take(arguments, value);
	else
		arguments->operand = value;
	return expected ? xasprintf("-%s '%s': it must be %s", spec->name, value, expected) : NULL;
}

static char *take_options(struct arguments *arguments, int argc, char **argv)
{
	AUTO_FREE struct option *options = list_options();
	char *error = NULL;
	int found;

	while (!error && (found = getopt_long_only(argc, argv, "+:", options, NULL)) != -1) {
		const struct option_spec *spec = spec_at(found - FIRST_OPTION);

		if (!spec)
			return xasprintf(found == ':' ? "%s needs a value" : "unknown option '%s'",
					 argv[optind - 1]);
		if (spec->takes_two && optind >= argc)
			return xasprintf("-%s needs two values", spec->name);
		error = take_option(arguments, spec, optarg);
		if (!error && spec->takes_two)
			error = take_option(arguments, spec, argv[optind++]);
	}
	if (optind < argc)
		arguments->collect.app = argv + optind;
	return error;
}

static char *choose_action(struct arguments *arguments)
{
	const struct option_spec *chosen = NULL, *second = NULL;
	unsigned int named = 0;

	for (size_t i = 0; i < arguments->given_count; i++)
		named |= arguments->given[i].spec->is;
	for (size_t i = 0; i < arguments->given_count; i++) {
		const struct option_spec *spec = arguments->given[i].spec;

		if (!spec->is || (spec->actions & named & ~spec->is))
			continue;
		if (chosen && (chosen != spec || !spec->take))
			second = spec;
		if (!chosen || spec->is > chosen->is)
			chosen = spec;
	}
	if (!chosen)
		return xstrdup("no action; try: powerprof -collect sleep -- APP");
	arguments->action = chosen->is;
	arguments->run = chosen->run;
	if (second && chosen->is < ACTION_HELP)
		return xasprintf("-%s is a second action; give one at a time", second->name);
	return NULL;
}

static char *check_together(const struct arguments *arguments)
{
	char *error = NULL;

	if (arguments->action >= ACTION_HELP)
		return NULL;
	for (size_t i = 0; i < arguments->given_count; i++) {
		const struct option_spec *spec = arguments->given[i].spec;

		if (!((spec->actions | spec->is) & arguments->action))
			return xasprintf("-%s does not go with this action", spec->name);
	}
	for (size_t i = 0; !error && i < ARRAY_SIZE(groups); i++)
		error = groups[i]->check ? groups[i]->check(arguments) : NULL;
	return error;
}

char *arguments_parse(struct arguments *arguments, int argc, char **argv)
{
	char *error;

	*arguments = (struct arguments){ .collect.data_limit = DEFAULT_DATA_LIMIT_MB * BYTES_PER_MB,
					 .range_to = UINT64_MAX };
	/* 0 has getopt start afresh. */
	optind = 0;
	error = take_options(arguments, argc, argv) ?: choose_action(arguments);
	/* Where the decimal mark is a comma, spreadsheets expect semicolons. */
	if (!arguments->csv.delimiter)
		arguments->csv.delimiter = arguments->csv.decimal_comma ? ';' : ',';
	return error ?: check_together(arguments);
}

void arguments_release(struct arguments *arguments)
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		if (groups[i]->release)
			groups[i]->release(arguments);
	free(arguments->given);
}
