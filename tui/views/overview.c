// SPDX-License-Identifier: GPL-2.0-only
/* The first view: how much power, how many wake-ups, how idle, and who is to blame. */
#include "analysis/figures.h"
#include "report/caveats.h"
#include "tui/graph.h"
#include "tui/grid.h"
#include "tui/residency.h"

#define GUTTER 2
#define LABEL_WIDTH 11
#define METER_NAME_WIDTH 17
#define LEAST_MIDDLE 4

struct overview {
	struct screen *screen;
	const struct stretch *stretch;
	struct figures figures;
};

/* Live, a column is a second. A result is shown whole. */
static struct plot plot_for(const struct screen *screen, int width)
{
	struct plot plot = { &screen->feed.whole.trend, screen_extent(screen), screen->selection,
			     -1 };

	if (screen->feed.session)
		plot.period.from = plot.period.to - MIN(plot.period.to, width * NS_PER_S);
	else if (screen->feed.loading)
		plot.period.to = MAX(plot.period.to, reader_horizon(screen->feed.whole.reader));
	return plot;
}

static void draw_history(const struct overview *self, struct area area, size_t series,
			 enum style style)
{
	struct plot plot = plot_for(self->screen, area.width - SCALE_WIDTH);

	graph_draw_scaled(area, &plot, series, style);
}

static void draw_unavailable(struct area area, const char *title, char *why)
{
	draw_wrapped(draw_panel(area, title, "unavailable"), STYLE_FAINT, why);
	free(why);
}

static void draw_power(const struct overview *self, struct area area)
{
	const struct figures *figures = &self->figures;
	AUTO_FREE char *text = NULL;

	if (isnan(figures->average_w)) {
		text = isnan(figures->busy_percent) ? NULL
						    : xasprintf("%.1f%%", figures->busy_percent);
		draw_history(self, draw_panel(area, "Busy", text), SERIES_BUSY, STYLE_DEPTH);
		return;
	}
	text = xasprintf("%.2f W  %.1f J", figures->average_w, figures->energy_j);
	draw_history(self, draw_panel(area, "Power", text), SERIES_POWER, STYLE_POWER);
}

static void draw_wakeups(const struct overview *self, struct area area)
{
	AUTO_FREE char *text = xasprintf("%.1f a second", self->figures.wakeups_per_s);

	if (isnan(self->figures.wakeups_per_s))
		draw_unavailable(area, "Wake-ups", why_missing(self->stretch->catalog, "wakeups"));
	else
		draw_history(self, draw_panel(area, "Wake-ups", text), SERIES_WAKEUPS,
			     STYLE_WAKEUPS);
}

static int count_meters(const struct stretch *stretch)
{
	int count = 0;

	hash_for_each(counter, stretch->catalog->counters)
		count += counter->about.role == PP_ROLE_ENERGY &&
			 !isnan(stretch_counter(stretch, counter).average);
	return count;
}

static void draw_meter(const struct overview *self, struct area line,
		       const struct counter_info *meter, size_t series)
{
	bool in_total = meter->about.flags & PP_COUNTER_IN_TOTAL;
	enum style style = in_total ? STYLE_PLAIN : STYLE_FAINT;
	struct pen pen = pen_at(line, 0);
	struct plot plot;

	pen_cell(&pen, style, METER_NAME_WIDTH, false, meter->about.name);
	pen_number(&pen, style, 7, 2, stretch_counter(self->stretch, meter).average);
	pen_text(&pen, style, meter->about.flags & PP_COUNTER_ESTIMATE ? " W (estimate) " : " W ");
	area_take_left(&line, pen.x - line.x);
	plot = plot_for(self->screen, line.width);
	if (series < SERIES_DEPTH)
		graph_draw(line, &plot, series, in_total ? STYLE_POWER : STYLE_FAINT);
}

static void draw_meters(const struct overview *self, struct area area)
{
	const struct catalog *catalog = self->stretch->catalog;
	size_t series = SERIES_METER;

	if (!count_meters(self->stretch)) {
		draw_unavailable(area, "Power", why_no_energy(catalog));
		return;
	}
	area = draw_panel(area, "Meters", NULL);
	hash_for_each(counter, catalog->counters) {
		if (counter->about.role != PP_ROLE_ENERGY)
			continue;
		if (!isnan(stretch_counter(self->stretch, counter).average))
			draw_meter(self, area_take_top(&area, 1), counter, series);
		series++;
	}
}

static struct pen labelled_line(struct area *area, const char *label)
{
	struct pen pen = pen_at(area_take_top(area, 1), 0);

	pen_cell(&pen, STYLE_FAINT, LABEL_WIDTH, false, label);
	return pen;
}

static void draw_frequency(const struct figures *figures, struct pen pen)
{
	AUTO_FREE char *achieved = xasprintf("%.0f achieved", figures->busy_mhz);
	AUTO_FREE char *requested = xasprintf("%.0f requested", figures->requested_mhz);
	AUTO_FREE char *text = isnan(figures->busy_mhz) ? NULL : xstrdup(achieved);

	if (!isnan(figures->requested_mhz))
		append_text(&text, ", ", requested);
	pen_cell(&pen, STYLE_FAINT, clamp(pen.end - pen.x - draw_width(text ?: ""), 4, LABEL_WIDTH),
		 false, "MHz");
	pen_text(&pen, text ? STYLE_PLAIN : STYLE_FAINT, text ?: "not read; see view 3");
}

static void draw_temperature(const struct stretch *stretch, struct pen pen)
{
	const struct counter_info *hottest = NULL;
	double most = -INFINITY;

	hash_for_each(counter, stretch->catalog->counters) {
		double degrees = counter->about.role == PP_ROLE_TEMPERATURE
					 ? stretch_counter(stretch, counter).average
					 : NAN;

		hottest = degrees > most ? counter : hottest;
		most = fmax(most, degrees);
	}
	if (hottest)
		pen_print(&pen, STYLE_PLAIN, "%.1f C  %s", most, hottest->about.name);
	else
		pen_text(&pen, STYLE_FAINT, "no sensor was read");
}

static void draw_idle(const struct overview *self, struct area area)
{
	double busy = self->figures.busy_percent;
	AUTO_FREE char *text = isnan(busy) ? NULL : xasprintf("%.1f%%", 100 - busy);
	struct residency wholes[BASIS_COUNT];
	struct table table;
	struct area rest;

	area = draw_panel(area, "Idle", text);
	residency_of_machine(wholes, self->screen, &table);
	rest = area_take_top(&area, area.height - 2);
	for (int basis = 0; basis < BASIS_COUNT && rest.height > 1; basis++) {
		struct pen bar, legend;

		if (!wholes[basis].count)
			continue;
		bar = labelled_line(&rest, basis_names[basis]);
		pen_residency(&bar, &wholes[basis], bar.end - bar.x);
		legend = pen_at(area_take_top(&rest, 1), 0);
		pen_legend(&legend, &wholes[basis]);
	}
	area.y = rest.y;
	draw_frequency(&self->figures, pen_at(area_take_top(&area, 1), 0));
	draw_temperature(self->stretch, labelled_line(&area, "hottest"));
	table_release(&table);
}

/* Keeps only the listed columns, in the table's own order. */
static void keep_columns(struct table *table, const char *names)
{
	size_t cells = 0, columns = 0;

	for (size_t i = 0; i < table->row_count * table->column_count; i++)
		if (list_has(names, table->columns[i % table->column_count].name))
			table->cells[cells++] = table->cells[i];
	for (size_t i = 0; i < table->column_count; i++)
		if (list_has(names, table->columns[i].name))
			table->columns[columns++] = table->columns[i];
	table->column_count = columns;
}

static void draw_top(const struct overview *self, struct area area, const char *report,
		     const char *group_by, const char *columns)
{
	struct grid grid = { .cursor = -1, .sorted = -1 };
	struct table table;

	screen_report(self->screen, report,
		      &(struct query){ .group_by = (char *)group_by, .limit = MAX(area.height, 1) },
		      &table);
	keep_columns(&table, columns);
	/* The grid has margins of its own. */
	grid_draw(&grid, &table, (struct area){ area.x - 1, area.y, area.width + 2, area.height });
	table_release(&table);
}

/* Cuts the left half off an area. */
static struct area left_half(struct area *area)
{
	struct area left = area_take_left(area, (area->width - GUTTER) / 2);

	area_take_left(area, GUTTER);
	return left;
}

static const char *process_columns(int width, bool has_joules)
{
	if (width >= 64)
		return "process,pid,cpu_s,wakeups,thread_wakeups,joules";
	if (!has_joules)
		return "process,cpu_s,wakeups";
	return width >= 44 ? "process,cpu_s,wakeups,joules" : "process,cpu_s,joules";
}

static void draw_offenders(const struct overview *self, struct area area)
{
	bool has_joules = !isnan(self->figures.energy_j), wide = area.width >= 130;
	struct area left;

	if (!self->figures.usage.traced) {
		draw_unavailable(area, "Causes and processes",
				 why_missing(self->stretch->catalog, "wakeups"));
		return;
	}
	left = left_half(&area);
	screen_add_zone(self->screen, area, '2');
	screen_add_zone(self->screen, left, '4');
	draw_top(self,
		 draw_panel(left, "Top processes", has_joules ? "joules are estimates" : NULL),
		 "processes", NULL, process_columns(left.width, has_joules));
	draw_top(self, draw_panel(area, "Top wake-ups", NULL), "wakeups",
		 wide ? "kind,cause,process,thread" : "thread,cause",
		 "kind,cause,process,thread,per_second");
}

static void draw(struct screen *screen, struct area area)
{
	struct overview self = { .screen = screen,
				 .stretch = screen_stretch_or_notice(screen, area) };
	int spacing = area.height >= 28;
	struct area top, middle;

	if (!self.stretch)
		return;
	figures_compute(&self.figures, self.stretch);
	area = area_inset(area);
	area_take_top(&area, spacing);
	top = area_take_top(&area, area.height * 7 / 20);
	area_take_top(&area, spacing);
	middle = area_take_top(&area, 1 + clamp(MAX(count_meters(self.stretch), area.height / 3),
						LEAST_MIDDLE, MIN(area.height / 2 - 1, 8)));
	area_take_top(&area, spacing);

	screen_add_zone(screen, top, '5');
	draw_power(&self, left_half(&top));
	draw_wakeups(&self, top);
	draw_meters(&self, left_half(&middle));
	screen_add_zone(screen, middle, '3');
	draw_idle(&self, middle);
	draw_offenders(&self, area);
}

static const char *export(struct screen *screen, struct table *table)
{
	screen_report(screen, "summary", &(struct query){ 0 }, table);
	return "summary";
}

const struct view overview_view = { "Overview", draw, .export = export };
