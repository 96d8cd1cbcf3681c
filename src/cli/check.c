// SPDX-License-Identifier: GPL-2.0-only
/* Probes every plugin and shows the "sources" report of a run that never starts. */
#include "cli/collect.h"
#include "collect/sources.h"
#include "remote/client.h"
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

/* Returns NULL, or what -require or -plugin asks for in vain. */
static char *probe(const struct arguments *arguments, struct recorder *recorder)
{
	struct collect_options options = arguments->collect;
	struct sources sources = { .options = &options, .recorder = recorder };
	char *unmet;

	options.types = PP_COLLECT_ANY;
	unmet = sources_start(&sources);
	sources_describe(&sources);
	sources_release(&sources);
	return unmet;
}

int check_for_host(const struct arguments *arguments, int recording)
{
	struct recorder recorder = { .writer = writer_new(recording) };
	char *unmet = probe(arguments, &recorder);

	recorder_flush(&recorder, 0);
	writer_close(recorder.writer);
	return unmet ? fail(EXIT_FAILURE, unmet) : EXIT_SUCCESS;
}

static int show(const struct arguments *arguments, const struct catalog *catalog)
{
	FILE *out = output_open(arguments);
	struct table table;

	if (!out)
		return EXIT_FAILURE;
	free(report_run(report_named("sources"),
			&(struct report_input){ .catalog = catalog, .query = &arguments->query },
			&table));
	if (arguments->format == FORMAT_TEXT)
		print_sources(out, &table);
	else
		output_table(out, arguments, &table);
	table_release(&table);
	return output_close(out, arguments);
}

static int check_here(const struct arguments *arguments, struct fold *fold)
{
	char *unmet = probe(arguments, &(struct recorder){ .observer = &fold->sink });
	int status = show(arguments, &fold->catalog);

	return unmet ? fail(EXIT_FAILURE, unmet) : status;
}

static int check_target(const struct arguments *arguments, struct fold *fold)
{
	struct client client;
	bool is_whole;
	int status;

	client_init(&client);
	client.observer = &fold->sink;
	client.data_limit = BYTES_PER_MB;
	remote_start(&client, arguments, NULL);
	while (!client.exited && !client.failure)
		client_turn(&client, -1);
	is_whole = client.recording_bytes && !client.failure;
	status = remote_finish(&client, arguments);
	if (!is_whole)
		return status ?: EXIT_FAILURE;
	return show(arguments, &fold->catalog) ?: status;
}

int run_check(const struct arguments *arguments)
{
	struct fold fold;
	int status;

	fold_init(&fold, &(struct fold_options){ .range_to = FOREVER }, FOREVER);
	status = arguments->remote.system ? check_target(arguments, &fold)
					  : check_here(arguments, &fold);
	fold_release(&fold);
	return status;
}
