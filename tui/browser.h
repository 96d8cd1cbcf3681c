/* SPDX-License-Identifier: GPL-2.0-only */
/* Any report as a view: sorted, filtered and drilled into by way of its query. */
#ifndef TUI_BROWSER_H
#define TUI_BROWSER_H

#include "tui/grid.h"
#include "tui/screen.h"

#define DRILL_LEVELS 8

struct browser {
	const char *report;
	enum style accent;
	char *subject; /* of a listing; the browser frees it */
	bool ungrouped, has_wake_stacks;
	size_t depth;
	struct level {
		struct grid grid;
		char *sort;	     /* NULL for the report's own order */
		char *chosen;	     /* the name of the row that the cursor stays on */
		size_t filter_count; /* of the rows that led here */
	} levels[DRILL_LEVELS];
	char **filters;

	struct table table;
	uint64_t revision; /* the screen's when the table was made; 0 to make it again */
	char filter[FILTER_SIZE];
};

extern const struct hint browser_hints[];

void browser_draw(struct browser *browser, struct screen *screen, struct area area);
bool browser_take(struct browser *browser, struct screen *screen, struct input input);
const char *browser_export(struct browser *browser, struct screen *screen, struct table *table);
/* A text in the row under the cursor, or NULL. */
const char *browser_chosen_text(struct browser *browser, const char *column);
/* Goes back to how it began, with no report. */
void browser_release(struct browser *browser);

/* A view that is one report and nothing else. */
#define REPORT_VIEW(variable, title, report_name, style)                                \
	static struct browser browser = { .report = (report_name), .accent = (style) }; \
	static void draw(struct screen *screen, struct area area)                       \
	{                                                                               \
		browser_draw(&browser, screen, area);                                   \
	}                                                                               \
	static bool take(struct screen *screen, struct input input)                     \
	{                                                                               \
		return browser_take(&browser, screen, input);                           \
	}                                                                               \
	static const char *export(struct screen * screen, struct table * table)         \
	{                                                                               \
		return browser_export(&browser, screen, table);                         \
	}                                                                               \
	const struct view variable = { title, draw, take, export, browser_hints, .filters = true }

#endif
