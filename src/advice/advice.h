/* SPDX-License-Identifier: GPL-2.0-only */
/* The report "advice": what the rules find in a stretch, worst first. See powerprof-advice(7). */
#ifndef ADVICE_ADVICE_H
#define ADVICE_ADVICE_H

#include "report/reports.h"

/* The table's warning names the rules that lacked their data. */
void build_advice(struct table *table, const struct report_input *input);
/* Prints each finding as paragraphs, which would not fit in a table's columns. */
void advice_print(FILE *out, const struct table *table, const char *indent);

#endif
