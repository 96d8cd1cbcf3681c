// SPDX-License-Identifier: GPL-2.0-only
/* The page behind "?": the keys, and in full the notes that the status line cuts short. */
#include "report/caveats.h"
#include "tui/screen.h"

#define KEYS_WIDTH 11
#define PANEL_WIDTH 38

static const struct hint anywhere[] = {
	{ "1-8 Tab", "choose a view", 0 },
	{ "Space", "freeze, or go on", 0 },
	{ "w", "last 1, 5, 30 s, or all", 0 },
	{ "m", "mark this moment", 0 },
	{ "e", "export the view as CSV", 0 },
	{ "Esc", "back, or clear", 0 },
	{ "q", "quit", 0 },
	{ 0 },
};

static const struct hint in_tables[] = {
	{ "Arrows", "move; also PgUp, Home", 0 },
	{ "Enter", "drill down", 0 },
	{ "/", "filter by text", 0 },
	{ "< > r", "sort column; reverse", 0 },
	{ "g", "grouped, or every row", 0 },
	{ 0 },
};

static const struct hint in_timeline[] = {
	{ "Left Right", "move; PgUp, PgDn pan", 0 },
	{ "+ - 0", "zoom in, out, to all", 0 },
	{ "Enter", "start or end a selection", 0 },
	{ "[ ]", "go to a mark", 0 },
	{ "p", "select this phase", 0 },
	{ "z", "zoom to the selection", 0 },
	{ "g Up Down", "a row for each CPU; scroll", 0 },
	{ 0 },
};

static const struct hint by_mouse[] = {
	{ "Click", "a tab, key, heading or row", 0 },
	{ "Drag", "select in the timeline", 0 },
	{ "Wheel", "scroll, or zoom", 0 },
	{ 0 },
};

static void draw_group(struct area *area, const char *title, const struct hint *hints)
{
	*area = draw_panel(*area, title, NULL);
	for (; hints->keys; hints++) {
		struct pen pen = pen_at(area_take_top(area, 1), 0);

		pen_cell(&pen, STYLE_STRONG, KEYS_WIDTH, false, hints->keys);
		pen_text(&pen, STYLE_PLAIN, hints->meaning);
	}
}

void help_draw(struct screen *screen, struct area area)
{
	const struct stretch *shown = screen_stretch(screen);
	struct area right = area, left = area_take_left(&right, MIN(area.width / 2, PANEL_WIDTH));
	struct caveats caveats;

	area_take_left(&right, 2);
	right.width = MIN(right.width, PANEL_WIDTH);
	draw_group(&left, "Anywhere", anywhere);
	draw_group(&left, "Tables", in_tables);
	draw_group(&right, "Timeline", in_timeline);
	draw_group(&right, "Mouse", by_mouse);
	area_take_top(&area, left.y - area.y);

	caveats_find(&caveats, screen_catalog(screen), shown, shown != NULL);
	if (shown && catalog_provides(shown->catalog, "hotspots") &&
	    shown->catalog->code.named_sites)
		caveats_find_in_code(&caveats, shown->catalog,
				     !catalog_info(shown->catalog, "sampling"));
	if (caveats.count)
		area = draw_panel(area, "Notes", NULL);
	for (size_t i = 0; i < caveats.count; i++)
		area_take_top(&area, draw_wrapped(area, STYLE_WARNING, caveats.texts[i]));
	caveats_release(&caveats);
}
