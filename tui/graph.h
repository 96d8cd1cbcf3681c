/* SPDX-License-Identifier: GPL-2.0-only */
/* Series of a trend, over a period that is spread across an area's columns. */
#ifndef TUI_GRAPH_H
#define TUI_GRAPH_H

#include "analysis/trend.h"
#include "tui/draw.h"

#define SCALE_WIDTH 7

struct plot {
	const struct trend *trend;
	struct period period;
	struct period lit; /* if not empty, the columns outside it are faint */
	int cursor;	   /* a column, or -1 */
};

struct period plot_column(const struct plot *plot, int column, int width);
bool plot_lights(const struct plot *plot, struct period column);
bool plot_has(const struct plot *plot, size_t series);
/* From 0 up to a round number, which it returns; NAN if there is nothing to draw. */
double graph_draw(struct area area, const struct plot *plot, size_t series, enum style style);
/* With the scale in the first SCALE_WIDTH columns. */
void graph_draw_scaled(struct area area, const struct plot *plot, size_t series, enum style style);

#endif
