/* SPDX-License-Identifier: GPL-2.0-only */
/* A limit on a summary metric, and whether a result keeps to it. */
#ifndef COMPARE_BUDGET_H
#define COMPARE_BUDGET_H

#include "compare/outcomes.h"

enum limit_kind {
	LIMIT_ABSOLUTE,
	LIMIT_OFFSET,  /* from the baseline */
	LIMIT_PERCENT, /* of the baseline, added to it */
};

struct budget {
	const char *text;
	char *metric;
	bool is_floor, is_strict;
	enum limit_kind kind;
	double amount;
};

struct ruling {
	double value, baseline, limit;
	bool passes;
	char *reason; /* why it could not be judged, for the caller to free; or NULL */
};

/* Returns NULL, or what the text should have been. The caller frees the metric either way. */
const char *budget_parse(struct budget *budget, const char *text);
/* "baseline" may have no runs if the limit is absolute. */
struct ruling budget_judge(const struct budget *budget, const struct outcomes *subject,
			   const struct outcomes *baseline);

#endif
