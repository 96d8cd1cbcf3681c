// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"
#include "collect/workload.h"

#include <fcntl.h>

/* A closed stream's number would go to the recording, and messages would land in it. */
static void fill_closed_streams(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	close_descriptor(&fd);
}

static int run(const struct arguments *arguments)
{
	if (!(arguments->action & ((MEASURING & ~ACTION_BOOT) | ACTION_AGENT)) &&
	    !drop_file_capabilities())
		return fail(EXIT_FAILURE, xstrdup("cannot give up capabilities"));
	return arguments->run(arguments);
}

int main(int argc, char **argv)
{
	struct arguments arguments;
	char *error;
	int status;

	fill_closed_streams();
	error = privilege_begin();
	if (error)
		return fail(EXIT_OWN_FAILURE, error);
	error = arguments_parse(&arguments, argc, argv);
	if (error) {
		status = fail(EXIT_USAGE, error);
		fputs("powerprof -help lists the options.\n", stderr);
	} else {
		status = run(&arguments);
	}
	arguments_release(&arguments);
	return status;
}
