/* SPDX-License-Identifier: GPL-2.0-only */
/* Nameless temporary files, for what would not fit in memory. */
#ifndef SDK_SCRATCH_H
#define SDK_SCRATCH_H

#include "sdk/base.h"

/* Returns a descriptor, or -1 with errno. */
int scratch_open(void);
/* NULL with errno. */
FILE *scratch_open_stream(void);
/* The message for an errno of such a file. The caller frees it. */
char *scratch_trouble(int error);

#endif
