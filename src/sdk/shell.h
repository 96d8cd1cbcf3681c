/* SPDX-License-Identifier: GPL-2.0-only */
/* Users' text in a command for a POSIX shell. The caller frees what these return. */
#ifndef SDK_SHELL_H
#define SDK_SHELL_H

/* One word that stands for exactly "text". */
char *shell_quote(const char *text);
/* The same for an argument that a person will read: bare if it needs no quotes. */
char *shell_word(const char *text);

#endif
