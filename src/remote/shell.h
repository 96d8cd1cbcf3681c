/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REMOTE_SHELL_H
#define REMOTE_SHELL_H

/* One word for a POSIX shell, that stands for exactly "text". The caller frees it. */
char *shell_quote(const char *text);

#endif
