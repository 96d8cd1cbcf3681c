// SPDX-License-Identifier: GPL-2.0-only
/* The list of all reports, each of which opens as a table. */
#include "tui/browser.h"

static struct browser browser = { .accent = STYLE_TITLE };
static struct grid menu = { .sorted = -1 };

static void draw_menu(struct area area)
{
	static const struct column columns[] = { { .name = "report", COLUMN_TEXT },
						 { .name = "shows", COLUMN_TEXT } };
	struct pen pen = pen_at(area_inset(area_take_top(&area, 1)), 0);
	struct table table = { 0 };

	pen_text(&pen, STYLE_FAINT, "The tables of powerprof -report. Enter opens one.");
	table_add_columns(&table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < report_count; i++)
		TABLE_ROW(&table, TEXT(reports[i].name), TEXT(reports[i].purpose));
	grid_draw(&menu, &table, area);
	table_release(&table);
}

static void draw(struct screen *screen, struct area area)
{
	if (browser.report)
		browser_draw(&browser, screen, area);
	else
		draw_menu(area);
}

static bool take_in_menu(struct screen *screen, struct input input)
{
	int row = menu.top + input.y - menu.area.y - 1;
	bool clicked = input.key == INPUT_PRESS && area_holds(menu.area, input.x, input.y) &&
		       input.y > menu.area.y && row < (int)report_count;

	if (clicked)
		menu.cursor = row;
	if (clicked || input.key == INPUT_ENTER)
		browser.report = reports[menu.cursor].name;
	else if (input.key == '/')
		screen_say(screen, xstrdup("Open a report first."));
	else
		return move_by_key(&menu.cursor, input.key, menu.area.height - 1,
				   (int)report_count);
	return true;
}

static bool take(struct screen *screen, struct input input)
{
	if (!browser.report)
		return take_in_menu(screen, input);
	if (browser_take(&browser, screen, input))
		return true;
	if (input.key != INPUT_ESCAPE && input.key != INPUT_BACKSPACE)
		return false;
	browser_release(&browser);
	screen->filter[0] = '\0';
	return true;
}

static const char *export(struct screen *screen, struct table *table)
{
	return browser.report ? browser_export(&browser, screen, table) : NULL;
}

const struct view reports_view = { "Reports",	       draw,	       take, export, browser_hints,
				   .reads_cpus = true, .filters = true };
