/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line, and the actions that it can ask for. Each returns the exit status. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "collect/options.h"
#include "report/caveats.h"
#include "report/render.h"
#include "report/reports.h"

#define EXIT_USAGE 2

enum action {
	ACTION_COLLECT = 1 << 0,
	ACTION_REPORT = 1 << 1,
	ACTION_COMMAND = 1 << 2,
	ACTION_CHECK = 1 << 3,
	ACTION_LIVE = 1 << 4,
	ACTION_VIEW = 1 << 5,
	ACTION_FINALIZE = 1 << 6,
	ACTION_HELP = 1 << 29,
	ACTION_VERSION = 1 << 30,
};

enum format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
};

struct arguments {
	enum action action;
	const char *operand; /* the action's own value */
	const char *result;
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
int run_help(void);

struct search search_for(const struct arguments *arguments, const char *result);
/* Names a result's code, and keeps the names with it. Returns NULL, or a message. */
char *finalize_result(const struct arguments *arguments, const char *result,
		      bool tells_what_is_missing);
/* File capabilities are for measuring, not for opening other people's files. Returns whether it
 * did. */
bool drop_file_capabilities(void);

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
