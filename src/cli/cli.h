/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line, and the actions that it can ask for. Each returns the exit status. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "collect/options.h"
#include "report/query.h"
#include "report/render.h"

#define EXIT_USAGE 2

enum action {
	ACTION_COLLECT = 1 << 0,
	ACTION_REPORT = 1 << 1,
	ACTION_COMMAND = 1 << 2,
	ACTION_CHECK = 1 << 3,
	ACTION_LIVE = 1 << 4,
	ACTION_VIEW = 1 << 5,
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
int run_help(void);

/* Prints a line on standard error, as text whatever names are in it. */
void complain(const char *format, ...) PRINTF_LIKE(1);
/* Prints and frees "message", and returns "status". */
int fail(int status, char *message);
/* Where the user asked for output. Returns NULL after complaining. */
FILE *output_open(const struct arguments *arguments);
void output_table(FILE *out, const struct arguments *arguments, const struct table *table);
/* Returns the exit status. */
int output_close(FILE *out, const struct arguments *arguments);

#endif
