/* SPDX-License-Identifier: GPL-2.0-only */
/* Draws any table. */
#ifndef TUI_GRID_H
#define TUI_GRID_H

#include "report/table.h"
#include "tui/draw.h"

#define GRID_COLUMNS 256

struct grid {
	int top, cursor; /* rows; a negative cursor is none */
	int scrolled;	 /* columns that are hidden after the first */
	int sorted;	 /* a column, or -1 */
	bool descending;
	enum style accent;

	/* As last drawn. Widths only grow, so that columns stay put from frame to frame. */
	struct area area;
	short natural[GRID_COLUMNS], x[GRID_COLUMNS], width[GRID_COLUMNS];
	bool overflows;
};

void grid_draw(struct grid *grid, const struct table *table, struct area area);
/* The column that is drawn at "x", or -1. */
int grid_column_at(const struct grid *grid, int x);
/* Moves a position among "count" for the keys that move, and returns whether it was one. */
bool move_by_key(int *position, int key, int page, int count);

#endif
