/* SPDX-License-Identifier: GPL-2.0-only */
/* The script between an init system and the collector. It copes with a collector that is gone. */
#ifndef BOOT_HOOK_H
#define BOOT_HOOK_H

#include "collect/user.h"

/* "options" are quoted for the shell. Returns 0, or an errno. */
int hook_write(const char *program, const char *options, const struct user *owner);

#endif
