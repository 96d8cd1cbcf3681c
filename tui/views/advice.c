// SPDX-License-Identifier: GPL-2.0-only
/* The findings, worst first, and below them the chosen one's evidence and remedy. */
#include "report/cells.h"
#include "tui/grid.h"
#include "tui/screen.h"

#define LABEL_WIDTH 10
#define LEAST_DETAIL_HEIGHT 12

static struct {
	struct table table;
	uint64_t revision; /* the screen's when the table was made */
	char *chosen;	   /* the finding that the cursor stays on while their order changes */
	int cursor, top;
	struct area list;
} view;

static void refresh(struct screen *screen)
{
	if (view.revision == screen->revision)
		return;
	view.revision = screen->revision;
	table_release(&view.table);
	screen_report(screen, "advice", &(struct query){ 0 }, &view.table);
	for (size_t row = 0; row < view.table.row_count; row++)
		if (streq(table_text(&view.table, row, "finding"), view.chosen))
			view.cursor = (int)row;
	view.cursor = clamp(view.cursor, 0, (int)view.table.row_count - 1);
}

static void draw_list(struct area area)
{
	view.list = area;
	view.top = clamp(view.top, view.cursor - area.height + 1, view.cursor);
	view.top = clamp(view.top, 0, (int)view.table.row_count - area.height);
	for (int line = 0; line < area.height; line++) {
		int row = view.top + line;
		const char *severity = table_text(&view.table, row, "severity");
		enum style style = streq(severity, "high") ? STYLE_WARNING : STYLE_PLAIN;
		struct pen pen = pen_at(area, line);

		style = row == view.cursor ? STYLE_CURSOR : style;
		pen_cell(&pen, style, LABEL_WIDTH, false, severity);
		pen_cell(&pen, style, pen.end - pen.x, false,
			 table_text(&view.table, row, "finding"));
	}
}

static void draw_paragraph(struct area *area, const char *column, enum style style)
{
	const char *text = table_text(&view.table, view.cursor, column);
	struct area right = *area;
	struct pen pen = pen_at(area_take_left(&right, LABEL_WIDTH), 0);

	if (!text)
		return;
	pen_text(&pen, STYLE_FAINT, column);
	area_take_top(area, draw_wrapped(right, style, text));
}

static void draw(struct screen *screen, struct area area)
{
	AUTO_FREE char *place = NULL;
	int count;

	if (!screen_stretch_or_notice(screen, area))
		return;
	refresh(screen);
	count = (int)view.table.row_count;
	area = area_inset(area);
	if (count) {
		place = xasprintf("%d of %d", view.cursor + 1, count);
		area = draw_panel(area, "Findings", place);
		draw_list(area_take_top(
			&area,
			clamp(MIN(area.height / 3, area.height - LEAST_DETAIL_HEIGHT), 1, count)));
		area = draw_panel(area, table_text(&view.table, view.cursor, "rule"), NULL);
		draw_paragraph(&area, "evidence", STYLE_PLAIN);
		draw_paragraph(&area, "remedy", STYLE_PLAIN);
		draw_paragraph(&area, "command", STYLE_STRONG);
	}
	area_take_top(&area, 1);
	draw_wrapped(area, count ? STYLE_FAINT : STYLE_PLAIN, view.table.warning ?: "");
}

static bool take(struct screen *screen __attribute__((unused)), struct input input)
{
	int count = (int)view.table.row_count;

	if (!count)
		return false;
	if (input.key == INPUT_PRESS && area_holds(view.list, input.x, input.y))
		view.cursor = MIN(view.top + input.y - view.list.y, count - 1);
	else if (!move_by_key(&view.cursor, input.key, view.list.height, count))
		return false;
	set_text(&view.chosen, table_text(&view.table, view.cursor, "finding"));
	return true;
}

static const char *export(struct screen *screen, struct table *table)
{
	screen_report(screen, "advice", &(struct query){ 0 }, table);
	return "advice";
}

static const struct hint hints[] = { { "Down", "Next finding", INPUT_DOWN }, { 0 } };

const struct view advice_view = { "Advice", draw, take, export, hints, .reads_cpus = true };
