// SPDX-License-Identifier: GPL-2.0-only
/* Messages, and the stream that a table goes to. */
#include "cli/cli.h"
#include "export/staging.h"
#include "report/text.h"

#include <errno.h>
#include <stdarg.h>

void complain(const char *format, ...)
{
	AUTO_FREE char *text = NULL;
	va_list args;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	text_print(stderr, "powerprof: %s\n", text ?: format);
}

void complain_of(struct caveats *caveats)
{
	for (size_t i = 0; i < caveats->count; i++)
		complain("%s", caveats->texts[i]);
	caveats_release(caveats);
}

int fail(int status, char *message)
{
	complain("%s", message);
	free(message);
	return status;
}

FILE *output_open(const struct arguments *arguments)
{
	FILE *out;

	if (!arguments->output || streq(arguments->output, "-"))
		return stdout;
	if (belongs_to_result(arguments->output)) {
		complain("%s is part of a result, which is never overwritten", arguments->output);
		return NULL;
	}
	out = fopen(arguments->output, "we");
	if (!out)
		complain("cannot write %s: %s", arguments->output, strerror(errno));
	return out;
}

void output_table(FILE *out, const struct arguments *arguments, const struct table *table)
{
	if (arguments->format == FORMAT_CSV)
		render_csv(out, table, &arguments->csv);
	else if (arguments->format == FORMAT_JSON)
		render_json(out, table);
	else
		render_text(out, table, "");
}

int output_close(FILE *out, const struct arguments *arguments)
{
	bool failed = fflush(out) || ferror(out);

	if (out != stdout)
		failed |= fclose(out) != 0;
	if (failed)
		complain("cannot write %s: %s", arguments->output ?: "the output", strerror(errno));
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
