// SPDX-License-Identifier: GPL-2.0-only
/* Where the time went: bottom-up, top-down, and a function's source and assembly. */
#include "tui/browser.h"

/* The functions stay as they were while one of them is open. */
static struct browser functions = { .report = "hotspots", .accent = STYLE_POWER };
static struct browser listing = { .accent = STYLE_POWER };

static const struct hint hints[] = { { "Enter", "Source", INPUT_ENTER },
				     { "a", "Assembly", 'a' },
				     { "t", "Tree", 't' },
				     { "c", "Callers", 'c' },
				     { "Esc", "Back", INPUT_ESCAPE },
				     { 0 } };

static struct browser *shown(void)
{
	return listing.report ? &listing : &functions;
}

static void draw(struct screen *screen, struct area area)
{
	browser_draw(shown(), screen, area);
}

static void open_listing(const char *report)
{
	const char *chosen =
		listing.report ? listing.subject : browser_chosen_text(&functions, "function");
	char *function = xstrdup(chosen);

	browser_release(&listing);
	listing.subject = function;
	listing.report = function ? report : NULL;
}

static bool take(struct screen *screen, struct input input)
{
	bool is_tree = streq(functions.report, "top-down");

	if (input.key == 't') {
		browser_release(&listing);
		browser_release(&functions);
		functions.report = is_tree ? "hotspots" : "top-down";
	} else if (input.key == 'a' || input.key == INPUT_ENTER) {
		bool to_assembly =
			listing.report ? streq(listing.report, "source") : input.key == 'a';

		open_listing(to_assembly ? "assembly" : "source");
	} else if (listing.report && (input.key == INPUT_ESCAPE || input.key == INPUT_BACKSPACE)) {
		browser_release(&listing);
	} else {
		return browser_take(shown(), screen,
				    input.key == 'c' ? (struct input){ .key = INPUT_ENTER }
						     : input);
	}
	screen->filter[0] = '\0';
	return true;
}

static const char *export(struct screen *screen, struct table *table)
{
	return browser_export(shown(), screen, table);
}

const struct view code_view = { "Code", draw, take, export, hints, .filters = true };
