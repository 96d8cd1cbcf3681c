/* SPDX-License-Identifier: GPL-2.0-only */
/* The code to blame for a sleep: the innermost frame that is not a library's way of sleeping. */
#ifndef REPORT_SLEEP_SITE_H
#define REPORT_SLEEP_SITE_H

#include "analysis/code.h"

#include <regex.h>

/* Each text is NULL if there is no stack, and the callstack unless it was asked for. */
struct sleep_site {
	char *function, *module, *source_line, *callstack;
	char *code; /* the function and its line together */
};

/* "skip", which may be NULL, matches the functions, modules and files to look through. */
struct sleep_site sleep_site_of(const struct code *code, uint32_t stack, const regex_t *skip,
				bool with_callstack);
void sleep_site_release(struct sleep_site *site);

#endif
