/* SPDX-License-Identifier: GPL-2.0-only */
/* One run's report, with its rows named so that they can be found again in another run's. */
#ifndef REPORT_MATCH_H
#define REPORT_MATCH_H

#include "report/reports.h"

/* A tree's rows have this key, which is not shown unless it is asked for. */
#define PATH_COLUMN "callstack"

struct matched {
	struct table rows;
	/* A row for each scope in which a missing row means none, with the figures known there. */
	struct table coverage;
	bool covers_everything; /* it measured, and found no row at all */
	bool hides_path;
};

struct side {
	struct matched *runs;
	size_t count;
};

/*
 * Groups, and applies the filters on keys, which it marks as used. The rest of the query is left.
 * Returns NULL, or what is wrong with the query. Release it either way.
 */
char *match_report(struct matched *matched, const struct report *report,
		   const struct report_input *input, bool *filters_used);
void matched_release(struct matched *matched);
/* Whether the report puts its largest row first. */
bool match_is_ranked(const struct side *side);
/* The figure whose change orders a report's rows, or NULL. */
const char *match_leading_figure(const struct report *report, const struct side *sides,
				 size_t count);

#endif
