/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line, and the actions that it can ask for. Each returns the exit status. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "cli/boot.h"
#include "cli/budget.h"
#include "cli/compare.h"
#include "cli/export.h"
#include "cli/import.h"
#include "cli/metrics.h"
#include "cli/power_log.h"
#include "cli/remote.h"
#include "collect/options.h"
#include "collect/privilege.h"
#include "report/caveats.h"
#include "report/render.h"
#include "report/reports.h"

#define EXIT_USAGE 2

enum format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
};

struct arguments {
	enum action action;
	int (*run)(const struct arguments *arguments);
	struct given_option *given;
	size_t given_count;
	const char *operand; /* the action's own value */
	const char *result, *second_result;
	bool quiet, live;
	struct collect_options collect;
	struct query query;
	uint64_t range_from, range_to;
	enum format format;
	struct csv_dialect csv;
	const char *output;
	char **search_dirs;
	size_t search_dir_count;
	regex_t *skip_frames;
	struct export_arguments export;
	struct import_arguments import;
	struct power_log_arguments power_log;
	struct metrics_arguments metrics;
	struct compare_arguments compare;
	struct budget_arguments budget;
	struct remote_arguments remote;
	struct boot_arguments boot;
};

/* Returns NULL, or what is wrong. */
char *arguments_parse(struct arguments *arguments, int argc, char **argv);
void arguments_release(struct arguments *arguments);

int run_collect(const struct arguments *arguments);
int run_report(const struct arguments *arguments);
int run_command(const struct arguments *arguments);
int run_check(const struct arguments *arguments);
int run_live(const struct arguments *arguments);
int run_view(const struct arguments *arguments);
int run_finalize(const struct arguments *arguments);
int run_help(const struct arguments *arguments);
int run_version(const struct arguments *arguments);

/*
 * One collection, here or on the target, finalized if that is asked for. It gives up file
 * capabilities. Sets *result to the folder, which the caller frees, or to NULL if there is none.
 */
int collect_once(const struct arguments *arguments, char **result);
/* The summary that follows a collection. */
void print_digest(FILE *out, const struct arguments *arguments, const char *result);

struct search search_for(const struct arguments *arguments, const char *result);
/* Names a result's code, and keeps the names with it. Returns NULL, or a message. */
char *finalize_result(const struct arguments *arguments, const char *result,
		      bool tells_what_is_missing);

/* Prints a line on standard error, as text whatever names are in it. */
void complain(const char *format, ...) PRINTF_LIKE(1);
/* Prints and releases them. */
void complain_of(struct caveats *caveats);
/* Prints and frees "message", and returns "status". */
int fail(int status, char *message);
/* Where the user asked for output. Returns NULL after complaining. */
FILE *output_open(const struct arguments *arguments);
void output_table(FILE *out, const struct arguments *arguments, const struct table *table);
/* Returns the exit status. */
int output_close(FILE *out, const struct arguments *arguments);

#endif
