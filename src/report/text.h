/* SPDX-License-Identifier: GPL-2.0-only */
/* Names come from whatever ran on the machine. These keep them from being anything but text. */
#ifndef REPORT_TEXT_H
#define REPORT_TEXT_H

#include "sdk/base.h"

enum {
	TEXT_KEEP_NEWLINES = 1,
	TEXT_KEEP_ASCII_CONTROLS = 2, /* for a format that has its own escapes for them */
};

/* A copy in valid UTF-8, with \xNN for each byte of what is not printable. The caller frees it. */
char *text_printable(const char *text, unsigned int flags);
/* The terminal columns that a printable text takes. */
size_t text_width(const char *text);
/* Formats, then prints only what is printable, and newlines. */
void text_print(FILE *out, const char *format, ...) PRINTF_LIKE(2);
/* Prints "label", then "text" wrapped at 80 columns under its own start. */
void text_print_wrapped(FILE *out, const char *label, const char *text);

#endif
