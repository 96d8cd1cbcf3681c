// SPDX-License-Identifier: GPL-2.0-only
/* Power, frequency, wake-ups and each CPU's idle depth on one time axis. */
#include "report/caveats.h"
#include "tui/grid.h"
#include "tui/viewport.h"

#define CLOSEST_TICKS 25

static const struct lane {
	const char *title, *unit;
	enum series series;
	enum style style;
	int decimals;
} lanes[] = {
	{ "Power", " W", SERIES_POWER, STYLE_POWER, 2 },
	{ "Achieved", " MHz", SERIES_BUSY_MHZ, STYLE_FREQUENCY, 0 },
	{ "Requested", " MHz", SERIES_REQUESTED_MHZ, STYLE_FREQUENCY, 0 },
	{ "Wake-ups", " a second", SERIES_WAKEUPS, STYLE_WAKEUPS, 1 },
	{ "Busy", "%", SERIES_BUSY, STYLE_DEPTH, 1 },
};

static struct viewport viewport;
static bool every_cpu;
static int first_cpu, cpu_lines;

/* Of the cursor's column, or else of all that is in view. */
static double reading(const struct plot *plot, size_t series)
{
	return trend_mean(plot->trend,
			  plot->cursor < 0 ? plot->period
					   : plot_column(plot, plot->cursor, viewport.area.width),
			  series, 1);
}

static void draw_lane(struct area area, const struct plot *plot, const struct lane *lane)
{
	double value = reading(plot, lane->series);
	AUTO_FREE char *text = isnan(value) ? xstrdup("unknown")
					    : xasprintf("%s%.*f%s", plot->cursor < 0 ? "mean " : "",
							lane->decimals, value, lane->unit);

	graph_draw_scaled(draw_panel(area, lane->title, text), plot, lane->series, lane->style);
}

/* One frequency is enough, and the load is in the CPUs' rows unless there is room to spare. */
static void draw_lanes(struct area area, const struct plot *plot)
{
	const struct lane *chosen[ARRAY_SIZE(lanes)];
	int count = 0;

	for (const struct lane *lane = lanes; lane < lanes + ARRAY_SIZE(lanes); lane++) {
		bool second = lane->series == SERIES_REQUESTED_MHZ && count &&
			      chosen[count - 1]->series == SERIES_BUSY_MHZ;
		int least = second || lane->series == SERIES_BUSY ? 6 : 2;

		if (plot_has(plot, lane->series) && (!count || (count + 1) * least <= area.height))
			chosen[count++] = lane;
	}
	for (int i = 0; i < count; i++)
		draw_lane(area_take_top(&area, (area.height + count - i - 1) / (count - i)), plot,
			  chosen[i]);
}

static void draw_depths(struct pen pen, const struct plot *plot, int cpu, int count)
{
	char label[32];

	snprintf(label, sizeof(label), count > 1 ? "%d+ " : "%d ", cpu);
	pen_cell(&pen, STYLE_FAINT, SCALE_WIDTH, true, label);
	for (int i = 0; i < viewport.area.width; i++) {
		struct period column = plot_column(plot, i, viewport.area.width);
		double depth = trend_mean(plot->trend, column, SERIES_DEPTH + cpu, count);

		if (isnan(depth))
			pen_take(&pen, 1);
		else if (!plot_lights(plot, column))
			pen_repeat(&pen, STYLE_RULE, GLYPH(L'▆', L' '), 1);
		else
			pen_depth(
				&pen,
				clamp((int)lround(depth * (DEPTH_LEVELS - 1)), 0, DEPTH_LEVELS - 1),
				1);
	}
}

static void draw_cpus(struct area area, const struct plot *plot, int cpus)
{
	int lines = MAX(area.height - 1, 1),
	    each = every_cpu ? 1 : MAX((cpus + lines - 1) / lines, 1);
	AUTO_FREE char *text = each > 1 ? xasprintf("%d CPUs a row", each) : NULL;
	struct pen pen = pen_at(area, 0), legend = pen_take(&pen, -(DEPTH_LEVELS + 14));

	area = draw_panel(area, "Idle depth", text);
	pen_text(&legend, STYLE_FAINT, " busy ");
	for (int level = 0; level < DEPTH_LEVELS; level++)
		pen_depth(&legend, level, 1);
	pen_text(&legend, STYLE_FAINT, " deepest");
	cpu_lines = area.height;
	first_cpu = every_cpu ? clamp(first_cpu, 0, cpus - cpu_lines) : 0;
	for (int line = 0, cpu = first_cpu; line < area.height && cpu < cpus; line++, cpu += each)
		draw_depths(pen_at(area, line), plot, cpu, each);
}

static struct pen pen_at_time(struct area line, uint64_t time)
{
	int column = viewport_column(&viewport, time);
	struct pen pen = pen_at(line, column >= 0 ? 0 : -1);

	pen_take(&pen, SCALE_WIDTH + column);
	return pen;
}

static void draw_axis(struct area line, uint64_t origin)
{
	struct period period = viewport.period;
	uint64_t step = round_step(MAX(period_ns(period) / viewport.area.width * CLOSEST_TICKS, 1));
	uint64_t first = (MAX(period.from, origin) - origin + step - 1) / step * step;
	struct pen pen = pen_at(line, 0);
	char text[NUMBER_TEXT_SIZE];

	pen_cell(&pen, STYLE_FAINT, SCALE_WIDTH, true, "s ");
	for (uint64_t time = first, free_from = 0; origin + time < period.to; time += step) {
		pen = pen_at_time(line, origin + time);
		format_time(text, time);
		if (pen.x < (int)free_from || pen.x + (int)strlen(text) >= pen.end)
			continue;
		pen_print(&pen, STYLE_FAINT, "%s%s", GLYPH("╵", "|"), text);
		free_from = pen.x + 1;
	}
}

static void draw_marks(struct area line, const struct schedule *schedule)
{
	for (size_t i = !schedule->forgotten_phases; i < schedule->phase_count; i++) {
		struct pen pen = pen_at_time(line, schedule->phases[i].from);

		pen_print(&pen, STYLE_TITLE, "%s%s", GLYPH("▼", "|"), schedule->phases[i].label);
	}
}

static void draw_position(struct pen pen, const struct plot *plot, const struct catalog *catalog)
{
	uint64_t origin = catalog->schedule.origin,
		 column = period_ns(plot->period) / viewport.area.width;
	uint64_t unit = round_step(MAX(column / 10, 1));
	char from[NUMBER_TEXT_SIZE], to[NUMBER_TEXT_SIZE];

	if (viewport.anchor) {
		format_time(from, plot->lit.from - origin);
		format_time(to, plot->lit.to - origin);
		pen_print(&pen, STYLE_STRONG, "selecting %s:%s s; Enter ends it  ", from, to);
	} else if (viewport.cursor) {
		format_time(from, (viewport.cursor - origin) / unit * unit);
		pen_print(&pen, STYLE_STRONG, "at %s s  ", from);
	}
	pen_print(&pen, STYLE_FAINT, "%.3g s a column", to_seconds(column));
	if (!plot_has(plot, SERIES_POWER)) {
		AUTO_FREE char *why = why_no_energy(catalog);

		pen_print(&pen, STYLE_FAINT, "  No power: %s", why);
	}
}

static void draw(struct screen *screen, struct area area)
{
	const struct catalog *catalog = screen_catalog(screen);
	int cpus = (int)catalog->cpu_end;
	struct area position, marks, graphs;
	struct plot plot;

	if (!period_ns(screen_extent(screen))) {
		screen_stretch_or_notice(screen, area);
		return;
	}
	area = area_inset(area);
	position = area_take_bottom(&area, 1);
	graphs = area;
	area_take_left(&graphs, SCALE_WIDTH);
	plot = viewport_plot(&viewport, screen, graphs);

	draw_position(pen_at(position, 0), &plot, catalog);
	marks = area_take_top(&area, 1);
	draw_marks(marks, &catalog->schedule);
	draw_axis(area_take_bottom(&area, 1), catalog->schedule.origin);
	draw_cpus(area_take_bottom(
			  &area, 1 + MIN(cpus, MAX(area.height * 2 / 5, MIN(area.height - 9, 8)))),
		  &plot, cpus);
	draw_lanes(area, &plot);
}

static bool take(struct screen *screen, struct input input)
{
	if (input.key != 'g')
		return viewport_take(&viewport, screen, input) ||
		       move_by_key(&first_cpu, input.key, cpu_lines,
				   (int)screen_catalog(screen)->cpu_end);
	every_cpu = !every_cpu;
	return true;
}

static const char *export(struct screen *screen, struct table *table)
{
	screen_report(screen, "timeline", &(struct query){ 0 }, table);
	return "timeline";
}

static const struct hint hints[] = { { "Enter", "Select", INPUT_ENTER },
				     { "+", "In", '+' },
				     { "-", "Out", '-' },
				     { "p", "Phase", 'p' },
				     { 0 } };

const struct view timeline_view = { "Timeline", draw, take, export, hints, .reads_cpus = true };
