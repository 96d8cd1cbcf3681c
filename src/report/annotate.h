/* SPDX-License-Identifier: GPL-2.0-only */
/* One function's source or assembly, with the time spent on each line or instruction. */
#ifndef REPORT_ANNOTATE_H
#define REPORT_ANNOTATE_H

#include "report/reports.h"

/* Fills "table". Returns NULL; or a message, which is only a warning if the table has rows. */
char *annotate(struct table *table, const struct report_input *input, const char *function, bool as_assembly);

#endif
