/* SPDX-License-Identifier: GPL-2.0-only */
/* The timeline's zoom, position and cursor, and the selections that are made with them. */
#ifndef TUI_VIEWPORT_H
#define TUI_VIEWPORT_H

#include "tui/graph.h"
#include "tui/screen.h"

struct viewport {
	uint64_t length; /* 0 for the usual: all of a result, or live a second a column */
	uint64_t from;
	uint64_t cursor; /* a time, or 0 for none: the viewport then keeps to the end */
	uint64_t anchor; /* where the selection in hand began, or 0 */
	bool dragging;
	struct area area;     /* of the graphs, as last drawn */
	struct period period; /* likewise */
};

/* Settles what is in view, and returns its plot. */
struct plot viewport_plot(struct viewport *viewport, struct screen *screen, struct area area);
/* The column that a time is in. It may lie outside the area. */
int viewport_column(const struct viewport *viewport, uint64_t time);
bool viewport_take(struct viewport *viewport, struct screen *screen, struct input input);

#endif
