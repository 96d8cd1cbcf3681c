/* SPDX-License-Identifier: GPL-2.0-only */
/* Arming and disarming a collection of the next boot. Each "char *" is NULL, or a message. */
#ifndef BOOT_ARMING_H
#define BOOT_ARMING_H

#include "collect/options.h"

/* "words" are the options once more, quoted for the shell, without the result. */
char *boot_enable(const struct collect_options *options, const char *words);
/* Also ends a collection that runs, which keeps its result. */
char *boot_disable(void);
/* Tells the collector that the boot is complete. */
char *boot_complete(void);
/* Leaves only the hook, which an init may still be about to run, and the outcome. */
char *boot_clear_away(void);

/* What is armed, or what happened. The caller frees it. */
char *boot_status(void);

#endif
