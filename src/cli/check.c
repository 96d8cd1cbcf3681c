// SPDX-License-Identifier: GPL-2.0-only
/* Probes every plugin and shows the "sources" report of a run that never starts. */
#include "cli/cli.h"
#include "collect/sources.h"
#include "report/reports.h"
#include "report/text.h"

/* Reasons are sentences, too long for columns. */
static void print_sources(FILE *out, const struct table *table)
{
	int reason = table_column(table, "reason"), remedy = table_column(table, "remedy");

	for (size_t i = 0; i < table->row_count; i++) {
		const union cell *row = table_row(table, i);

		text_print(out, "%-12s %-12s %s\n", row[0].text, row[2].text, row[1].text ?: "");
		if (row[reason].text)
			text_print_wrapped(out, "    ", row[reason].text);
		if (row[remedy].text)
			text_print_wrapped(out, "    remedy: ", row[remedy].text);
	}
}

int run_check(const struct arguments *arguments)
{
	struct collect_options options = arguments->collect;
	struct fold fold;
	struct recorder recorder = { .observer = &fold.sink };
	struct sources sources = { .options = &options, .recorder = &recorder };
	int status = EXIT_FAILURE;
	struct table table;
	char *unmet;
	FILE *out;

	options.types = PP_COLLECT_ANY;
	fold_init(&fold, &(struct fold_options){ .range_to = FOREVER }, FOREVER);
	unmet = sources_start(&sources);
	sources_describe(&sources);
	sources_release(&sources);

	free(report_run(
		report_named("sources"),
		&(struct report_input){ .catalog = &fold.catalog, .query = &arguments->query },
		&table));
	out = output_open(arguments);
	if (out) {
		if (arguments->format == FORMAT_TEXT)
			print_sources(out, &table);
		else
			output_table(out, arguments, &table);
		status = output_close(out, arguments);
	}
	table_release(&table);
	fold_release(&fold);
	return unmet ? fail(EXIT_FAILURE, unmet) : status;
}
