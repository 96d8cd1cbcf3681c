// SPDX-License-Identifier: GPL-2.0-only
/* The options that choose a table's rows and format. */
#include "cli/cli.h"
#include "cli/values.h"

#define TABLES (ACTION_REPORT | ACTION_CHECK | ACTION_EXPORT | ACTION_COMPARE | ACTION_BUDGET)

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

static const struct option_spec specs[] = {
	{ "report", "R", .is = ACTION_REPORT, run_report },
	{ "source-object", NULL, set_source_object, .actions = ACTION_REPORT },
	{ "skip-frames", NULL, set_skip_frames, .actions = ACTION_REPORT | ACTION_EXPORT },
	{ "format", NULL, set_format, .actions = TABLES & ~ACTION_EXPORT },
	{ "csv-delimiter", NULL, set_delimiter, .actions = TABLES },
	{ "decimal-comma", NULL, set_decimal_comma, TABLES, .is_flag = true },
	{ "report-output", "o", set_output, .actions = TABLES },
	{ "group-by", NULL, add_group_by, .actions = ACTION_REPORT },
	{ "filter", NULL, add_filter, .actions = ACTION_REPORT },
	{ "time-filter", NULL, set_time_filter,
	  .actions = ACTION_REPORT | ACTION_EXPORT | ACTION_BUDGET },
	{ "limit", NULL, set_limit, .actions = ACTION_REPORT },
	{ "sort-asc", NULL, sort_ascending, .actions = ACTION_REPORT },
	{ "sort-desc", NULL, sort_descending, .actions = ACTION_REPORT },
};

static void release(struct arguments *arguments)
{
	free(arguments->query.group_by);
	free(arguments->query.filters);
	free(arguments->query.sorts);
	if (arguments->skip_frames)
		regfree(arguments->skip_frames);
	free(arguments->skip_frames);
}

const struct option_group report_options = { specs, ARRAY_SIZE(specs), .release = release };
