// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"

int run_collect(const struct arguments *arguments)
{
	AUTO_FREE char *result = NULL;
	int status = collect_once(arguments, &result);

	if (result && !arguments->quiet)
		print_digest(arguments->collect.app ? stderr : stdout, arguments, result);
	return status;
}
