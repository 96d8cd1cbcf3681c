// SPDX-License-Identifier: GPL-2.0-only
#include "tui/graph.h"

#include <math.h>

#define STEPS 8

struct period plot_column(const struct plot *plot, int column, int width)
{
	uint64_t length = period_ns(plot->period), each = length / width, rest = length % width;

	return (struct period){
		plot->period.from + each * column + rest * column / width,
		plot->period.from + each * (column + 1) + rest * (column + 1) / width,
	};
}

bool plot_lights(const struct plot *plot, struct period column)
{
	uint64_t middle = column.from + period_ns(column) / 2;

	return !period_ns(plot->lit) || (middle >= plot->lit.from && middle < plot->lit.to);
}

bool plot_has(const struct plot *plot, size_t series)
{
	return !isnan(trend_mean(plot->trend, plot->period, series, 1));
}

static double round_up(double value)
{
	static const double tops[] = { 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10 };
	double power = value > 0 ? pow(10, floor(log10(value))) : 1;
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(tops) && tops[i] * power < value)
		i++;
	return tops[i] * power;
}

static void draw_column(struct area area, int column, double fraction, enum style style,
			bool has_cursor)
{
	const wchar_t *glyphs = GLYPH(L" ▁▂▃▄▅▆▇█", L" __..::##");
	/* Graphs of one line are stacked, and would run into each other. */
	int most = area.height > 1 ? area.height * STEPS : STEPS - 2;
	/* What was measured is never blank, as that is how unknown looks. */
	int steps = isnan(fraction) ? 0 : MAX((int)lround(fraction * most), 1);

	for (int line = area.height - 1; line >= 0 && (steps > 0 || has_cursor); line--) {
		wchar_t glyph = steps > 0 ? glyphs[MIN(steps, STEPS)] : GLYPH(L'│', L'|');

		terminal_put(area.x + column, area.y + line, has_cursor ? STYLE_STRONG : style,
			     &glyph, 1);
		steps -= STEPS;
	}
}

double graph_draw(struct area area, const struct plot *plot, size_t series, enum style style)
{
	AUTO_FREE double *values = xcalloc(area.width, sizeof(*values));
	double top = NAN;

	for (int i = 0; i < area.width; i++) {
		values[i] = trend_mean(plot->trend, plot_column(plot, i, area.width), series, 1);
		top = fmax(top, values[i]);
	}
	top = isnan(top) ? NAN : round_up(top);
	for (int i = 0; i < area.width; i++)
		draw_column(area, i, values[i] / top,
			    plot_lights(plot, plot_column(plot, i, area.width)) ? style
										: STYLE_RULE,
			    i == plot->cursor);
	return top;
}

void graph_draw_scaled(struct area area, const struct plot *plot, size_t series, enum style style)
{
	struct area scale = area_take_left(&area, SCALE_WIDTH);
	double top = graph_draw(area, plot, series, style);
	struct pen first = pen_at(scale, 0), last = pen_at(scale, scale.height - 1);

	if (isnan(top))
		return;
	if (scale.height > 1)
		pen_number(&last, STYLE_FAINT, SCALE_WIDTH - 1, 0, 0);
	pen_print(&first, STYLE_FAINT, top >= 1e6 ? "%5gM" : "%6g", top >= 1e6 ? top / 1e6 : top);
}
