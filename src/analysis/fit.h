/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Fits each interval's energy to its length and to the cycles of each column, from running sums.
 * Columns that the data cannot tell apart are pooled, which also keeps every rate positive.
 */
#ifndef ANALYSIS_FIT_H
#define ANALYSIS_FIT_H

#include "sdk/base.h"

#define FIT_COLUMNS 50

enum {
	FIT_BASELINE, /* seconds, so that its rate is watts */
	FIT_REST,     /* the cycles of all that has no column of its own */
	FIT_FIRST_TASK,
};

struct fit {
	double products[FIT_COLUMNS][FIT_COLUMNS];
	double with_energy[FIT_COLUMNS];
	double totals[FIT_COLUMNS];
	double energy, energy_squares;
	uint64_t intervals;
};

struct range {
	double value, low, high;
};

struct fit_result {
	bool separate[FIT_COLUMNS];
	struct range rates[FIT_COLUMNS]; /* the baseline's, the pool's, and each separate one's */
	/* If not, the pool has no rate, and what it drew is inside the baseline's. */
	bool pool_resolved;
	bool pool_is_minor;
};

void fit_add(struct fit *fit, const double columns[FIT_COLUMNS], double joules);
/* Moves a column's history into FIT_REST, which frees it. */
void fit_retire(struct fit *fit, int column);
/* Fails if there are too few intervals even for a baseline. */
bool fit_solve(const struct fit *fit, struct fit_result *result);

#endif
