/* SPDX-License-Identifier: GPL-2.0-only */
/* Names in a command that is printed for a person to run. */
#ifndef REPORT_SHELL_WORD_H
#define REPORT_SHELL_WORD_H

#include "remote/shell.h"
#include "sdk/base.h"

#define PLAIN_IN_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+,@:"

/* As shell_quote(), for an argument, but bare if it needs no quotes. The caller frees it. */
static inline char *shell_word(const char *text)
{
	return *text && !text[strspn(text, PLAIN_IN_SHELL)] ? xstrdup(text) : shell_quote(text);
}

#endif
