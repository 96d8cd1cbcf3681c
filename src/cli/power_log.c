// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"

int run_power_log(const struct arguments *arguments)
{
	return fail(EXIT_FAILURE, xasprintf("%s is in no known format", arguments->operand));
}

const struct option_group power_log_options;
