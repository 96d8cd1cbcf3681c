// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/shell.h"

#include "sdk/base.h"

#define QUOTED_QUOTE "'\\''"
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+,@:"

char *shell_quote(const char *text)
{
	char *quoted = xcalloc(strlen(text) + 1, strlen(QUOTED_QUOTE)), *at = quoted;

	*at++ = '\'';
	for (; *text; text++)
		at = *text == '\'' ? stpcpy(at, QUOTED_QUOTE) : mempcpy(at, text, 1);
	*at = '\'';
	return quoted;
}

char *shell_word(const char *text)
{
	return *text && !text[strspn(text, PLAIN)] ? xstrdup(text) : shell_quote(text);
}
