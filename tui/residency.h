/* SPDX-License-Identifier: GPL-2.0-only */
/* The cstates report as stacked bars. */
#ifndef TUI_RESIDENCY_H
#define TUI_RESIDENCY_H

#include "tui/screen.h"

#define MOST_SHARES (PP_MAX_IDLE_STATES + 4)

enum basis {
	BASIS_REQUESTED,
	BASIS_ACHIEVED,
	BASIS_PACKAGE, /* achieved, by a whole package */
	BASIS_COUNT,
};

struct residency {
	struct state_share {
		const char *name; /* the table's */
		double percent;
		int level; /* as in STYLE_DEPTH, or -1 for time that is not accounted for */
	} shares[MOST_SHARES];
	int count;
};

extern const char *const basis_names[BASIS_COUNT];

/* Reads the rows from "*row" on that make one whole, and moves past them. */
enum basis residency_read(struct residency *residency, const struct table *table, size_t *row);
/* Fills one for each basis, for all CPUs together. The names last as long as the table. */
void residency_of_machine(struct residency wholes[BASIS_COUNT], struct screen *screen,
			  struct table *table);
/* Gives a state the colour that it has where it was requested. */
void residency_match_levels(struct residency *achieved, const struct residency *requested);
void pen_residency(struct pen *pen, const struct residency *residency, int width);
void pen_legend(struct pen *pen, const struct residency *residency);

#endif
