/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CLI_POWER_LOG_H
#define CLI_POWER_LOG_H

#include "cli/options.h"
#include "import/power_log/options.h"

struct power_log_arguments {
	bool given; /* one of its options, which no trace has a use for */
	struct log_options options;
};

/* Imports arguments->operand, which is no trace: as a power log, or not at all. */
int run_power_log(const struct arguments *arguments);

#endif
