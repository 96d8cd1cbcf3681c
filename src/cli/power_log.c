// SPDX-License-Identifier: GPL-2.0-only
/* -import of a power log, and its options. */
#include "cli/cli.h"
#include "cli/values.h"
#include "collect/user.h"
#include "import/power_log/store.h"
#include "record/format.h"
#include "record/result.h"

#include <errno.h>
#include <inttypes.h>

static struct log_options *given(struct arguments *arguments)
{
	arguments->power_log.given = true;
	return &arguments->power_log.options;
}

static const char *take_column(const char **column, const char *value)
{
	*column = value;
	return *value ? NULL : "a column's name or number";
}

HANDLER(set_time_column)
{
	return take_column(&given(arguments)->time_column, value);
}

HANDLER(set_power_column)
{
	return take_column(&given(arguments)->power_column, value);
}

HANDLER(set_unit_column)
{
	return take_column(&given(arguments)->unit_column, value);
}

HANDLER(set_time_unit)
{
	given(arguments)->time_unit = log_unit(value);
	return log_unit(value).quantity == LOG_TIME ? NULL : "s, ms, us, ns, min, h or days";
}

HANDLER(set_power_unit)
{
	given(arguments)->power_unit = log_unit(value);
	return log_unit(value).quantity > LOG_TIME && !starts_with(value, "MW") &&
			       !starts_with(value, "MJ")
		       ? NULL
		       : "W, J or Wh, alone or after k, m or u";
}

HANDLER(set_date_order)
{
	given(arguments)->date_order = streq(value, "dmy") ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
	return list_has("dmy,mdy", value) ? NULL : "dmy or mdy";
}

HANDLER(set_decimal_mark)
{
	given(arguments)->decimal_mark = streq(value, "comma") ? ',' : '.';
	return list_has("point,comma", value) ? NULL : "point or comma";
}

HANDLER(set_time_offset)
{
	uint64_t ns = 0;
	const char *error = parse_amount(value + (*value == '-'), 0, NS_PER_S, &ns);

	given(arguments)->has_offset = true;
	given(arguments)->offset_ns = *value == '-' ? -(int64_t)ns : (int64_t)ns;
	return error;
}

HANDLER(set_max_gap)
{
	return parse_amount(value, 1e-6, NS_PER_S, &given(arguments)->max_gap_ns);
}

HANDLER(set_domain)
{
	given(arguments)->domain = value;
	return *value ? NULL : "a name";
}

static const struct option_spec specs[] = {
	{ "time-column", NULL, set_time_column, .actions = ACTION_IMPORT },
	{ "time-unit", NULL, set_time_unit, .actions = ACTION_IMPORT },
	{ "power-column", NULL, set_power_column, .actions = ACTION_IMPORT },
	{ "power-unit", NULL, set_power_unit, .actions = ACTION_IMPORT },
	{ "unit-column", NULL, set_unit_column, .actions = ACTION_IMPORT },
	{ "date-order", NULL, set_date_order, .actions = ACTION_IMPORT },
	{ "decimal-mark", NULL, set_decimal_mark, .actions = ACTION_IMPORT },
	{ "time-offset", NULL, set_time_offset, .actions = ACTION_IMPORT },
	{ "max-gap", NULL, set_max_gap, .actions = ACTION_IMPORT },
	{ "domain", NULL, set_domain, .actions = ACTION_IMPORT },
};

const struct option_group power_log_options = { specs, .count = ARRAY_SIZE(specs) };

#ifdef WITHOUT_CSV

int run_power_log(const struct arguments *arguments)
{
	return fail(EXIT_FAILURE,
		    xasprintf("cannot import %s: it is no trace, and this powerprof was "
			      "built with --disable-csv, so it reads no power logs",
			      arguments->operand));
}

#else

static char *stem_of(const char *path)
{
	const char *name = basename(path), *dot = strrchr(name, '.');

	return dot && dot != name ? xasprintf("%.*s", (int)(dot - name), name) : xstrdup(name);
}

static bool is_result(const char *folder)
{
	AUTO_FREE char *recording = folder ? xasprintf("%s/" RECORDING_NAME, folder) : NULL;

	return recording && !access(recording, F_OK);
}

static char *make_result(struct power_log *log, const struct log_options *options,
			 const char *pattern, char **path)
{
	struct user owner = user_invoking();
	struct result result;
	char *error = NULL;
	int fd = result_create(&result, pattern, "energy", owner.uid, owner.gid, &error);

	if (fd >= 0)
		error = power_log_store(log, options, fd);
	if (fd >= 0 && error)
		result_remove(&result);
	*path = xstrdup(result.path);
	result_release(&result);
	return error;
}

static void describe(const struct power_log *log, const char *domain)
{
	const struct log_layout *layout = &log->layout;

	complain("%s is %" PRIu64 " readings of %s from %s, timed by %s%s", domain,
		 log->readings.count, log->quantity == LOG_POWER ? "power" : "energy",
		 layout->value_name, layout->time_name,
		 layout->other_values ? "; -power-column takes another column" : "");
}

int run_power_log(const struct arguments *arguments)
{
	const char *name = arguments->operand;
	AUTO_FCLOSE FILE *file = fopen(name, "re");
	struct log_options options = arguments->power_log.options;
	AUTO_FREE char *stem = NULL, *error = NULL, *result = NULL;
	bool merges = false;
	struct power_log log;

	if (!file || fseek(file, 0, SEEK_SET))
		return fail(EXIT_FAILURE, xasprintf("cannot import %s: %s", name,
						    file ? "a power log must be a file, not a pipe"
							 : strerror(errno)));
	stem = stem_of(name);
	options.domain = options.domain ?: stem;
	error = power_log_read(&log, file, &options);
	merges = !error && is_result(arguments->result);
	if (merges)
		error = power_log_merge(&log, &options, arguments->result);
	else if (!error)
		error = make_result(&log, &options, arguments->result, &result);

	if (error && merges) {
		complain("cannot add %s to %s, which is unchanged: %s", name, arguments->result,
			 error);
	} else if (error) {
		complain("cannot import %s: %s", name, error);
	} else if (!arguments->quiet) {
		describe(&log, options.domain);
		print_digest(stdout, arguments, result ?: arguments->result);
	}
	power_log_release(&log);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

#endif
