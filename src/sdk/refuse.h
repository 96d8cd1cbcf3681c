/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling the core why a plugin cannot run. Each returns -1, for the callback to pass on. */
#ifndef SDK_REFUSE_H
#define SDK_REFUSE_H

#include <powerprof/plugin.h>

/* "what" failed with "error", a positive errno. A lack of privilege gets its remedy. */
int pp_refuse_errno(struct pp_host *host, const char *what, int error);
/* The same, for a read of a model-specific register. */
int pp_refuse_msr(struct pp_host *host, int error);

#endif
