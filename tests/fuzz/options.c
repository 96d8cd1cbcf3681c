// SPDX-License-Identifier: GPL-2.0-only
/*
 * An input is a command line, a word to a line. All are parsed. Only those that read a result are
 * run, always on the same one and into memory: no other may start a program or write a file.
 */
#include "cli/cli.h"
#include "harness.h"

/* The C library's regcomp() takes minutes over nested counts and chains of repeats. */
static bool could_stall_regcomp(const char *text)
{
	size_t repeats = 0;

	for (const char *at = text; (at = strpbrk(at, "+*?\\")); at++)
		repeats++;
	return repeats > 6 || (strchr(text, '{') && strstr(text, "-sk"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xasprintf("powerprof\n%.*s", (int)size, (const char *)data);
	AUTO_FREE char **argv = NULL, *error = NULL;
	struct arguments arguments;
	int argc = 0;

	if (could_stall_regcomp(text))
		return 0;
	for (char *rest = text; rest;)
		*APPEND(argv, argc) = strsep(&rest, "\n");
	*APPEND(argv, argc) = NULL;

	capture_begin();
	error = arguments_parse(&arguments, argc - 1, argv);
	if (!error && arguments.action == ACTION_REPORT && !arguments.search_dir_count) {
		arguments.result = RESULT;
		arguments.second_result = arguments.second_result ? RESULT : NULL;
		arguments.output = NULL;
		REQUIRE(arguments.run(&arguments) <= EXIT_USAGE);
	}
	arguments_release(&arguments);
	capture_end();
	return 0;
}
