/* SPDX-License-Identifier: GPL-2.0-only */
/* The columns that come before an event's own fields, in every dialect of ftrace text. */
#ifndef IMPORT_FTRACE_LINE_H
#define IMPORT_FTRACE_LINE_H

#include "import/hits.h"

struct line {
	struct bytes comm, event, fields;
	uint64_t tgid; /* 0 if it is not shown */
	bool in_ticks; /* the time has no unit: the trace's clock was a counter */
};

/* Whether it is an event's line. If so, it sets the hit's time, CPU, thread and context. */
bool line_read(struct bytes text, struct line *line, struct hit *hit);

#endif
