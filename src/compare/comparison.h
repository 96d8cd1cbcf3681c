/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether B is better or worse than A, from rounds in which each ran once. */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include "compare/outcomes.h"

#define COMPARED_METRICS 6

struct change {
	const char *metric, *label, *unit;
	struct estimate sides[2];
	struct estimate difference; /* B less A; its interval holds together with the others' */
	const char *verdict;	    /* better, worse or inconclusive; NULL if it was not measured */
	char *note;		    /* why there is no verdict, or it is weak; or NULL */
};

struct comparison {
	struct change changes[COMPARED_METRICS];
	size_t rounds;
	struct estimate idle_w; /* unknown unless it was subtracted */
};

/* The arm ARM_IDLE may have no runs. */
void comparison_make(struct comparison *comparison, const struct outcomes arms[ARM_COUNT]);
void comparison_release(struct comparison *comparison);

void comparison_table(const struct comparison *comparison, struct table *table);
void comparison_print(FILE *out, const struct comparison *comparison, char *const commands[2]);
/* The means of a set, as they follow a repeated collection. */
void outcomes_print(FILE *out, const struct outcomes *outcomes);

#endif
