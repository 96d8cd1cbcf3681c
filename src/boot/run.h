/* SPDX-License-Identifier: GPL-2.0-only */
/* The collection of this boot, from the init system's start to the result on disk. */
#ifndef BOOT_RUN_H
#define BOOT_RUN_H

#include "collect/options.h"

#include <signal.h>

#define BOOT_COMPLETE_SIGNAL SIGUSR1

/*
 * The result goes to the folder that boot_enable() reserved. Sets *with_code to it if there is
 * code to name, and time for that. Returns NULL, or why it is not armed: all else is the outcome.
 */
char *boot_run(const struct collect_options *options, char **with_code);

#endif
