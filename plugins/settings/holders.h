/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SETTINGS_HOLDERS_H
#define SETTINGS_HOLDERS_H

/* The processes that have this file open, as "tuned (pid 712), ..."; or NULL. The caller frees it.
 */
char *holders_of(const char *path);

#endif
