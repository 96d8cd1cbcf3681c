/* SPDX-License-Identifier: GPL-2.0-only */
/* Several runs' reports as one: the mean of each side's runs and, with two sides, the change. */
#ifndef REPORT_BLEND_H
#define REPORT_BLEND_H

#include "report/match.h"

#define DIFFERENCE_SUFFIX "_diff"
#define CHANGE_COLUMN "change_percent"
#define ONLY_IN_COLUMN "only_in"

/* With two sides, a figure X becomes X_a, X_b and X_diff. */
void blend_sides(const struct side *sides, size_t count, const char *leading, struct table *table);
/* Puts the largest change first: in a tree, among each node's children. */
void blend_order(struct table *table, const char *leading, bool is_tree);

#endif
