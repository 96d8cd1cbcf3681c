/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers as meters and spreadsheets write them, in any country. */
#ifndef IMPORT_POWER_LOG_NUMBER_H
#define IMPORT_POWER_LOG_NUMBER_H

#include "sdk/base.h"

/* "1,234" is a thousand or about one. */
#define MARK_AMBIGUOUS '?'

/* Returns what follows the number and its spaces, or NULL if "text" starts with none. */
const char *log_number(const char *text, char decimal_mark, long double *number);
/* The decimal mark that the number in "text" shows, MARK_AMBIGUOUS, or 0 if it has none. */
char log_number_mark(const char *text);

static inline bool is_digit(char character)
{
	return character >= '0' && character <= '9';
}

static inline bool has_digit(const char *text)
{
	return strpbrk(text, "0123456789");
}

#endif
