/* SPDX-License-Identifier: GPL-2.0-only */
/* File capabilities are for measuring, never for opening what the user could not. */
#ifndef COLLECT_PRIVILEGE_H
#define COLLECT_PRIVILEGE_H

#include <stdbool.h>

/* Comes before any file is opened. Returns NULL, or why the program must not go on. */
char *privilege_begin(void);
/* Lets file capabilities pass permissions, around code that opens only the kernel's own files. */
void privilege_open_any_file(bool allowed);
/* For good. Returns whether it did. */
bool drop_file_capabilities(void);

#endif
