/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Output files that get their names only when all of them are whole. A failure or a signal leaves
 * what was there before. Whatever returns a text returns NULL or a message.
 */
#ifndef EXPORT_STAGING_H
#define EXPORT_STAGING_H

#include "sdk/base.h"

/* Whether writing this file would change a result. */
bool belongs_to_result(const char *path);

/* Makes the folder if it is not there. */
char *staging_add_folder(const char *path);
/* "-" is standard output. That, a device and a pipe are written directly. */
char *staging_add_file(const char *path, FILE **out);
/* Closes the files. It keeps them unless there is an error, such as the one passed in. */
char *staging_finish(char *error);

#endif
