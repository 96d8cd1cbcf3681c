// SPDX-License-Identifier: GPL-2.0-only
#include "cli/collect.h"
#include "collect/control.h"
#include "record/reader.h"
#include "record/result.h"
#include "report/text.h"

#include <errno.h>

static int report_unreachable(const char *result, const char *command, int error)
{
	char *message = NULL;
	struct reader *reader = reader_open(result, &message);
	bool live = reader && reader_is_live(reader);

	reader_close(reader);
	if (message)
		return fail(EXIT_FAILURE, message);
	if (live)
		return fail(EXIT_FAILURE,
			    xasprintf("the collector of %s does not answer: %s", result,
				      error == ENOENT
					      ? "it is starting, or cannot have a socket there"
					      : strerror(error)));
	if (!streq(command, "status"))
		return fail(EXIT_FAILURE, xasprintf("%s is not being collected", result));
	puts("stopped");
	return EXIT_SUCCESS;
}

int print_reply(const struct arguments *arguments, const char *reply)
{
	if (*reply == '!')
		return fail(EXIT_FAILURE, xstrdup(reply + 1));
	text_print(stdout, "%s", reply);
	return output_close(stdout, arguments);
}

int run_command(const struct arguments *arguments)
{
	const char *command = arguments->operand;
	AUTO_FREE char *result = NULL, *reply = NULL;
	char *message = NULL;
	int error;

	if (!list_has("pause,resume,stop,status,mark", command) && !starts_with(command, "mark="))
		return fail(EXIT_USAGE, xasprintf("-command '%s': it must be pause, resume, stop, "
						  "status or mark[=LABEL]",
						  command));
	if (strlen(command) > CONTROL_MESSAGE_BYTES)
		return fail(EXIT_USAGE, xasprintf("a mark's label may have up to %zu bytes",
						  CONTROL_MESSAGE_BYTES - strlen("mark=")));
	/* A collection that has a result here is reached through it, wherever it runs. */
	if (arguments->remote.system && (!arguments->result || access(arguments->result, F_OK)))
		return remote_run(arguments);
	result = result_find(arguments->result, &message);
	if (!result)
		return fail(EXIT_FAILURE, message);
	error = control_send(result, command, &reply);
	if (error)
		return report_unreachable(result, command, error);
	return print_reply(arguments, reply);
}
