// SPDX-License-Identifier: GPL-2.0-only
#include "remote/shell.h"

#include "sdk/base.h"

#define QUOTED_QUOTE "'\\''"

char *shell_quote(const char *text)
{
	char *quoted = xcalloc(strlen(text) + 1, strlen(QUOTED_QUOTE)), *at = quoted;

	*at++ = '\'';
	for (; *text; text++)
		at = *text == '\'' ? stpcpy(at, QUOTED_QUOTE) : mempcpy(at, text, 1);
	*at = '\'';
	return quoted;
}
