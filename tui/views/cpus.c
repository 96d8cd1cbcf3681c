// SPDX-License-Identifier: GPL-2.0-only
/* Each CPU's idle states and frequency, requested beside achieved, by package and cluster. */
#include "analysis/usage.h"
#include "report/caveats.h"
#include "tui/grid.h"
#include "tui/residency.h"

#define NUMBER_WIDTH 4
#define FIGURES_WIDTH 16
#define MHZ_WIDTH 5
#define LABEL_WIDTH 11
#define LEAST_TILE 4
#define LEAST_NUMBERED_TILE 12
#define WIDEST_TILE 32

struct cpu_row {
	unsigned int cpu;
	int package, cluster;
	double busy_percent, wakeups_per_s, mhz[2]; /* by basis */
	struct residency states[BASIS_COUNT];
};

/* What is drawn, and how. */
struct sheet {
	struct cpu_row *rows;
	size_t count;
	struct residency wholes[BASIS_COUNT];
	double top_mhz[2];
	bool by_cluster;
	int bar_width, gauge_width;
	int tiles;     /* CPUs on a line, or 0 for a line with figures each */
	bool numbered; /* each tile, and not just the first of its line */
	struct area area;
	int line; /* the next to be drawn, less what has scrolled away */
};

static int scrolled, line_count, page;
static bool other_form;

static int compare_places(const void *left, const void *right)
{
	const struct cpu_row *a = left, *b = right;

	return a->package - b->package ?: a->cluster - b->cluster ?: (int)a->cpu - (int)b->cpu;
}

static void read_states(struct sheet *sheet, const struct table *table, unsigned int cpu_end)
{
	int cpu = table_column(table, "cpu"), package = table_column(table, "package");
	struct residency states;

	for (size_t at = 0; at < table->row_count;) {
		const union cell *row = table_row(table, at);
		enum basis basis = residency_read(&states, table, &at);

		if (basis == BASIS_ACHIEVED)
			residency_match_levels(&states, &sheet->wholes[BASIS_REQUESTED]);
		if (basis != BASIS_PACKAGE)
			sheet->rows[(size_t)row[cpu].number].states[basis] = states;
		for (unsigned int i = 0; basis == BASIS_PACKAGE && i < cpu_end; i++)
			if (sheet->rows[i].package == row[package].number)
				sheet->rows[i].states[basis] = states;
	}
}

static void read_figures(struct sheet *sheet, const struct stretch *stretch)
{
	const struct catalog *catalog = stretch->catalog;
	AUTO_FREE struct usage *usage = usage_by_cpu(stretch);

	sheet->rows = xcalloc(catalog->cpu_end, sizeof(*sheet->rows));
	for (unsigned int cpu = 0; cpu < catalog->cpu_end; cpu++, sheet->count++) {
		struct cpu_row *row = &sheet->rows[cpu];
		const struct usage *used = &usage[cpu];

		row->cpu = cpu;
		row->package = catalog->cpus[cpu].package;
		row->cluster = catalog->cpus[cpu].cluster;
		row->busy_percent = usage_busy_percent(used);
		row->wakeups_per_s = used->wakeups / (used->busy + used->idle + used->offline);
		row->mhz[BASIS_REQUESTED] = usage_requested_mhz(used);
		row->mhz[BASIS_ACHIEVED] = usage_busy_mhz(used);
		for (int basis = 0; basis < BASIS_PACKAGE; basis++)
			sheet->top_mhz[basis] = fmax(sheet->top_mhz[basis], row->mhz[basis]);
	}
}

static bool same_group(const struct sheet *sheet, size_t a, size_t b)
{
	return sheet->rows[a].package == sheet->rows[b].package &&
	       (!sheet->by_cluster || sheet->rows[a].cluster == sheet->rows[b].cluster);
}

static void sort_rows(struct sheet *sheet, const struct catalog *catalog)
{
	size_t known = 0, clusters = 0, packages = 0;

	for (size_t i = 0; i < sheet->count; i++)
		if (catalog->cpus[i].known)
			sheet->rows[known++] = sheet->rows[i];
	sheet->count = known;
	qsort(sheet->rows, sheet->count, sizeof(*sheet->rows), compare_places);
	sheet->by_cluster = true;
	for (size_t i = 0; i < sheet->count; i++) {
		clusters += !i || !same_group(sheet, i - 1, i);
		packages += !i || sheet->rows[i - 1].package != sheet->rows[i].package;
	}
	/* On x86 a cluster is mostly a single core, which is no group. */
	sheet->by_cluster = clusters > packages && sheet->count > 2 * clusters;
}

static void choose_tiles(struct sheet *sheet)
{
	int room = sheet->area.width - NUMBER_WIDTH;

	sheet->tiles = 1;
	while (room / (2 * sheet->tiles) >= LEAST_TILE &&
	       (room / sheet->tiles > WIDEST_TILE ||
		(int)sheet->count / sheet->tiles > sheet->area.height * 2 / 3))
		sheet->tiles *= 2;
	sheet->numbered = room / sheet->tiles >= LEAST_NUMBERED_TILE;
}

static void choose_widths(struct sheet *sheet)
{
	int bars = 1 + (sheet->wholes[BASIS_ACHIEVED].count > 0);
	int speeds = (sheet->top_mhz[0] > 0) + (sheet->top_mhz[1] > 0);
	int room = sheet->area.width - NUMBER_WIDTH - FIGURES_WIDTH;

	sheet->gauge_width = room / 12;
	sheet->bar_width = (room - speeds * (MHZ_WIDTH + 1 + sheet->gauge_width)) / bars - 2;
}

static void draw_heading(const struct sheet *sheet, struct pen pen)
{
	if (sheet->tiles) {
		pen_print(&pen, STYLE_BAR,
			  "  cpu  requested states, %d CPUs a line; g shows the figures",
			  sheet->tiles);
		pen_repeat(&pen, STYLE_BAR, ' ', pen.end);
		return;
	}
	pen_cell(&pen, STYLE_BAR, 1 + NUMBER_WIDTH, true, "cpu");
	pen_cell(&pen, STYLE_BAR, FIGURES_WIDTH, true, "busy %  wakes/s");
	for (int basis = 0; basis < BASIS_PACKAGE; basis++) {
		if (!basis || sheet->wholes[basis].count) {
			pen_repeat(&pen, STYLE_BAR, ' ', 2);
			pen_cell(&pen, STYLE_BAR, sheet->bar_width, false, basis_names[basis]);
		}
		if (sheet->top_mhz[basis] > 0) {
			pen_cell(&pen, STYLE_BAR, MHZ_WIDTH, true, "MHz");
			pen_repeat(&pen, STYLE_BAR, ' ', 1 + sheet->gauge_width);
		}
	}
	pen_repeat(&pen, STYLE_BAR, ' ', pen.end);
}

static void draw_cpu(const struct sheet *sheet, const struct cpu_row *row, struct pen pen)
{
	double top_mhz = fmax(sheet->top_mhz[0], sheet->top_mhz[1]);

	pen_number(&pen, STYLE_STRONG, NUMBER_WIDTH, 0, row->cpu);
	pen_number(&pen, STYLE_PLAIN, 7, 2, row->busy_percent);
	pen_number(&pen, STYLE_PLAIN, FIGURES_WIDTH - 7, 1, row->wakeups_per_s);
	for (int basis = 0; basis < BASIS_PACKAGE; basis++) {
		if (!basis || sheet->wholes[basis].count) {
			pen_take(&pen, 2);
			pen_residency(&pen, &row->states[basis], sheet->bar_width);
		}
		if (sheet->top_mhz[basis] > 0) {
			pen_number(&pen, STYLE_PLAIN, MHZ_WIDTH, 0, row->mhz[basis]);
			pen_take(&pen, 1);
			pen_gauge(&pen, STYLE_FREQUENCY, sheet->gauge_width,
				  row->mhz[basis] / top_mhz);
		}
	}
}

static void draw_package(struct sheet *sheet, size_t first)
{
	const struct cpu_row *row = &sheet->rows[first];
	bool new_package = !first || row[-1].package != row->package;
	struct pen pen;
	bool by_cluster = sheet->by_cluster && (!sheet->tiles || sheet->numbered);

	/* Small tiles have no room for more: there, a cluster only starts a line. */
	if (!new_package && !by_cluster)
		return;
	pen = pen_at(sheet->area, sheet->line++);
	pen_print(&pen, STYLE_TITLE, "package %d ", row->package);
	if (by_cluster && row->cluster >= 0)
		pen_print(&pen, STYLE_TITLE, " cluster %d ", row->cluster);
	if (new_package && row->states[BASIS_PACKAGE].count) {
		pen_take(&pen, 1);
		pen_legend(&pen, &row->states[BASIS_PACKAGE]);
	}
	pen_repeat(&pen, STYLE_RULE, GLYPH(L'─', L'-'), pen.end);
}

static void draw_tile(const struct sheet *sheet, const struct cpu_row *row, struct pen *pen)
{
	int room = sheet->area.width;

	if (sheet->numbered || pen->x == sheet->area.x)
		pen_number(pen, STYLE_FAINT, NUMBER_WIDTH, 0, row->cpu);
	pen_take(pen, 1);
	pen_residency(pen, &row->states[BASIS_REQUESTED],
		      sheet->numbered ? room / sheet->tiles - NUMBER_WIDTH - 1
				      : (room - NUMBER_WIDTH) / sheet->tiles - 1);
}

static void draw_rows(struct sheet *sheet)
{
	struct pen pen = { 0 };
	int place = 0;

	for (size_t i = 0; i < sheet->count; i++, place++) {
		if (!i || !same_group(sheet, i - 1, i)) {
			draw_package(sheet, i);
			place = 0;
		}
		if (place % MAX(sheet->tiles, 1) == 0)
			pen = pen_at(sheet->area, sheet->line++);
		if (sheet->tiles)
			draw_tile(sheet, &sheet->rows[i], &pen);
		else
			draw_cpu(sheet, &sheet->rows[i], pen);
	}
}

/* "why" is NULL, or is freed. */
static struct pen draw_note(struct area *area, const char *label, char *why)
{
	struct area line = area_inset(*area);
	struct pen pen = pen_at(line, 0), title = pen_take(&pen, LABEL_WIDTH);

	pen_text(&title, STYLE_FAINT, label);
	area_take_left(&line, LABEL_WIDTH);
	area_take_top(area, why ? draw_wrapped(area_take_top(&line, 2), STYLE_FAINT, why) : 1);
	free(why);
	return pen;
}

static void draw_legends(const struct sheet *sheet, const struct catalog *catalog, bool as_tiles,
			 struct area *area)
{
	for (int basis = 0; basis < (as_tiles ? BASIS_ACHIEVED : BASIS_PACKAGE); basis++) {
		const struct residency *whole = &sheet->wholes[basis];
		struct pen pen = draw_note(
			area, basis_names[basis],
			whole->count ? NULL : why_missing(catalog, basis ? "residency" : "idle"));

		pen_legend(&pen, whole);
	}
	if (!as_tiles && sheet->top_mhz[0] == 0 && sheet->top_mhz[1] == 0)
		draw_note(area, "MHz", why_missing(catalog, "frequency"));
}

static void draw(struct screen *screen, struct area area)
{
	const struct stretch *stretch = screen_stretch_or_notice(screen, area);
	struct table machine, states;
	struct sheet sheet = { 0 };
	struct area heading;
	bool as_tiles;

	if (!stretch)
		return;
	read_figures(&sheet, stretch);
	residency_of_machine(sheet.wholes, screen, &machine);
	screen_report(screen, "cstates", &(struct query){ 0 }, &states);
	read_states(&sheet, &states, stretch->catalog->cpu_end);
	sort_rows(&sheet, stretch->catalog);

	as_tiles = ((int)sheet.count > 2 * area.height) != other_form;
	draw_legends(&sheet, stretch->catalog, as_tiles, &area);
	heading = area_take_top(&area, 1);
	sheet.area = area_inset(area);
	choose_widths(&sheet);
	if (as_tiles)
		choose_tiles(&sheet);
	draw_heading(&sheet, pen_at(heading, 0));
	page = area.height;
	scrolled = clamp(scrolled, 0, line_count - page);
	sheet.line = -scrolled;
	draw_rows(&sheet);
	line_count = sheet.line + scrolled;

	free(sheet.rows);
	table_release(&states);
	table_release(&machine);
}

static bool take(__attribute__((unused)) struct screen *screen, struct input input)
{
	if (input.key != 'g')
		return move_by_key(&scrolled, input.key, page, line_count - page + 1);
	other_form = !other_form;
	scrolled = 0;
	return true;
}

static const char *export(struct screen *screen, struct table *table)
{
	screen_report(screen, "cpus", &(struct query){ 0 }, table);
	return "cpus";
}

static const struct hint hints[] = { { "g", "Tiles or rows", 'g' }, { 0 } };

const struct view cpus_view = { "CPUs", draw, take, export, hints, .reads_cpus = true };
