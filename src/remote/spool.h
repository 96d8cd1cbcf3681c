/* SPDX-License-Identifier: GPL-2.0-only */
/* A user's own folder on a target, which holds the collector and the results under way. */
#ifndef REMOTE_SPOOL_H
#define REMOTE_SPOOL_H

#include "collect/files.h"

#define HOME_PREFIX "powerprof-"
#define COLLECTOR_PREFIX "collector-"

/* Makes it in "tmp_dir" if need be. Returns its path, or NULL with a message in *error. */
char *spool_open(const char *tmp_dir, char **error);
/* Keeps our own bundle from being removed, and removes the others that nobody runs. */
void spool_remove_old_collectors(void);

#endif
