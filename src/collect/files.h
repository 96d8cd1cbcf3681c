/* SPDX-License-Identifier: GPL-2.0-only */
/* Moving and removing results that are under way. Each returns 0, or an errno. */
#ifndef COLLECT_FILES_H
#define COLLECT_FILES_H

#include "sdk/base.h"

/* Copies the rest of "from", also into a pipe. */
int copy_rest(int from, int to);
/* With all that is in it. It follows no link. */
int folder_remove(const char *path);

#endif
