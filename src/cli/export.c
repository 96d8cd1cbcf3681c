// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"
#include "export/staging.h"
#include "record/result.h"

#include <langinfo.h>
#include <locale.h>
#include <sys/stat.h>

static const struct export_format {
	const char *name;
	char *(*write)(struct export_job *job, FILE *out);
	const char *example, *options;
} formats[] = {
	{ "csv", export_csv, "timeline.csv",
	  "table,interval,csv-delimiter,decimal-comma,skip-frames" },
	{ "perfetto", export_perfetto, "run.pftrace", "" },
	{ "folded", export_folded, "run.folded", "weight" },
#ifdef WITH_HTML
	{ "html", export_html, "report.html", "skip-frames" },
#else
	{ "html", NULL, "report.html", "skip-frames" },
#endif
};

static bool is_given(const struct arguments *arguments, const char *names)
{
	for (size_t i = 0; i < arguments->given_count; i++)
		if (list_has(names, arguments->given[i].spec->name))
			return true;
	return false;
}

/* A spreadsheet with a decimal comma would read 1.234 as a thousand times that. */
static struct csv_dialect dialect_for(const struct arguments *arguments)
{
	locale_t locale = newlocale(LC_NUMERIC_MASK, "", NULL);
	bool has_comma = locale && streq(nl_langinfo_l(RADIXCHAR, locale), ",");

	if (locale)
		freelocale(locale);
	if (has_comma && !is_given(arguments, "csv-delimiter"))
		return (struct csv_dialect){ .delimiter = ';', .decimal_comma = true };
	return arguments->csv;
}

static bool names_folder(const char *path)
{
	struct stat status;

	return path[strlen(path) - 1] == '/' || (!stat(path, &status) && S_ISDIR(status.st_mode));
}

static char *write_output(const struct arguments *arguments, struct export_job *job)
{
	const struct export_format *format = arguments->export.format;
	FILE *out;

	if (!names_folder(arguments->output))
		return staging_add_file(arguments->output, &out) ?: format->write(job, out);
	if (format->write == export_csv)
		return export_csv_folder(job, arguments->output);
	return xasprintf("%s is a folder; -export %s writes one file", arguments->output,
			 format->name);
}

static int run_export(const struct arguments *arguments)
{
	char *error = NULL;
	AUTO_FREE char *result = result_find(arguments->result, &error);
	struct export_job job = { .search = search_for(arguments, result),
				  .range_from = arguments->range_from,
				  .range_to = arguments->range_to,
				  .step = arguments->collect.interval_ns,
				  .skip_frames = arguments->skip_frames,
				  .csv = dialect_for(arguments),
				  .table = arguments->export.table,
				  .weighting = arguments->export.weighting };

	if (!result)
		return fail(EXIT_FAILURE, error);
	error = export_begin(&job) ?: staging_finish(write_output(arguments, &job));
	for (size_t i = 0; !error && i < job.caveats.count; i++)
		complain("%s", job.caveats.texts[i]);
	for (size_t i = 0; !error && !arguments->quiet && i < job.code_caveats.count; i++)
		complain("%s", job.code_caveats.texts[i]);
	export_release(&job);
	return error ? fail(EXIT_FAILURE, error) : EXIT_SUCCESS;
}

HANDLER(set_format)
{
	if (arguments->export.format)
		return "given once";
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (streq(value, formats[i].name))
			arguments->export.format = &formats[i];
	return arguments->export.format ? NULL : "csv, perfetto, folded or html";
}

HANDLER(set_table)
{
	arguments->export.table = value;
	return streq(value, "sleeps") || report_named(value) ? NULL
							     : "sleeps, or the name of a report";
}

HANDLER(set_weight)
{
	static const char *const names[WEIGHTINGS] = {
		[WEIGHT_TIME] = "time", [WEIGHT_JOULES] = "joules", [WEIGHT_WAKEUPS] = "wakeups"
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (streq(value, names[i])) {
			arguments->export.weighting = i;
			return NULL;
		}
	}
	return "time, joules or wakeups";
}

static const struct option_spec specs[] = {
	{ "export", NULL, set_format, .is = ACTION_EXPORT, run_export },
	{ "table", NULL, set_table, .actions = ACTION_EXPORT },
	{ "weight", NULL, set_weight, .actions = ACTION_EXPORT },
};

static char *check(const struct arguments *arguments)
{
	const struct export_format *format = arguments->export.format;

	if (!format)
		return NULL;
	for (size_t i = 0; i < arguments->given_count; i++) {
		const char *name = arguments->given[i].spec->name;

		for (size_t k = 0; k < ARRAY_SIZE(formats); k++)
			if (list_has(formats[k].options, name) && !list_has(format->options, name))
				return xasprintf("-%s goes with -export %s", name, formats[k].name);
	}
	if (!format->write)
		return xstrdup("this powerprof was configured with --disable-html");
	if (!arguments->output || !*arguments->output)
		return xasprintf("-export %s needs a file to write, such as: -o %s", format->name,
				 format->example);
	return NULL;
}

const struct option_group export_options = { specs, ARRAY_SIZE(specs), .check = check };
