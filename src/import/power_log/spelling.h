/* SPDX-License-Identifier: GPL-2.0-only */
/* Settles what one cell cannot tell: the decimal mark, and whether the day or the month is first.
 */
#ifndef IMPORT_POWER_LOG_SPELLING_H
#define IMPORT_POWER_LOG_SPELLING_H

#include "import/power_log/layout.h"

struct log_spelling {
	char decimal_mark;
	enum date_order date_order; /* undecided if no date needs it, or all are the same one */
};

/* Reads only as far as it must. Returns NULL, or a message naming the ambiguity. */
char *log_spelling_find(struct log_spelling *spelling, FILE *file, const struct log_layout *layout,
			const struct log_options *options);

#endif
