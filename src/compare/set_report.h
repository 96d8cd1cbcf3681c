/* SPDX-License-Identifier: GPL-2.0-only */
/* Any report of a set, or of two side by side. */
#ifndef COMPARE_SET_REPORT_H
#define COMPARE_SET_REPORT_H

#include "compare/outcomes.h"
#include "report/reports.h"

struct set_report {
	const struct report *report;
	struct query query;
	struct fold_options options;
	struct search search; /* its result is each run in turn */
	const regex_t *skip_frames;
	bool wants_hints;

	struct table table;
	struct caveats caveats;
	bool is_misused; /* the error is in the query */
};

/* Fills the table and the caveats from one or two sets. Returns NULL, or a message. */
char *set_report_run(struct set_report *job, const struct set *sets, size_t count);
void set_report_release(struct set_report *job);

#endif
