/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CLI_METRICS_H
#define CLI_METRICS_H

#include "cli/options.h"

struct metrics_arguments {
	bool has_most_processes;
	uint64_t most_processes;
};

#endif
