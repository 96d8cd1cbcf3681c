/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CLI_BOOT_H
#define CLI_BOOT_H

#include "cli/options.h"

struct boot_arguments {
	const struct boot_verb *verb;
};

#endif
