/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CLI_IMPORT_H
#define CLI_IMPORT_H

#include "cli/options.h"

struct import_arguments {
	const char *sample_event;
};

#endif
