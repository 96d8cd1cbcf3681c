// SPDX-License-Identifier: GPL-2.0-only
/* The lines around every view: the title, the tabs, the status and the key bar. */
#include "report/caveats.h"
#include "tui/screen.h"

#define PROGRESS_WIDTH 20

static const char *state_of(const struct screen *screen)
{
	const struct catalog *catalog = screen_catalog(screen);
	const struct schedule *schedule = &catalog->schedule;

	if (screen->frozen_at)
		return " FROZEN ";
	if (!catalog->growing)
		return "";
	if (!schedule->span_count || schedule->spans[schedule->span_count - 1].to != FOREVER)
		return " PAUSED ";
	if (!screen->feed.session)
		return " FOLLOWING ";
	return screen->feed.session->options->keep_nothing ? " LIVE " : " RECORDING ";
}

static char *describe_period(const struct screen *screen)
{
	uint64_t origin = screen_catalog(screen)->schedule.origin;
	struct period period = screen_period(screen);
	char from[NUMBER_TEXT_SIZE], to[NUMBER_TEXT_SIZE];

	format_time(from, period.from - origin);
	format_time(to, period.to - origin);
	if (period_ns(screen->selection))
		return xasprintf("selected %s:%s s", from, to);
	if (screen->frozen_at || screen->feed.loading)
		return xasprintf("%s:%s s", from, to);
	format_time(to, period_ns(period) / NS_PER_MS * NS_PER_MS);
	return xasprintf(period.from == origin ? "all %s s" : "last %s s", to);
}

static void draw_title(const struct screen *screen, struct pen pen)
{
	const struct catalog *catalog = screen_catalog(screen);
	const struct session *session = screen->feed.session;
	const char *parts[] = { session ? session->result.path : screen->feed.result,
				catalog_info(catalog, "app"), catalog_info(catalog, "host") };
	AUTO_FREE char *period = describe_period(screen);
	const char *state = state_of(screen);
	struct pen right = pen_take(&pen, -(int)(strlen(period) + strlen(state) + 2));

	pen_print(&right, STYLE_BAR_STRONG, " %s ", period);
	pen_text(&right, STYLE_CHOSEN, state);
	pen_text(&pen, STYLE_BAR_STRONG, " powerprof");
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i])
			pen_print(&pen, STYLE_BAR, "  %s", parts[i]);
	pen_print(&pen, STYLE_BAR, "  %u CPU%s", catalog->cpu_count,
		  catalog->cpu_count == 1 ? "" : "s");
	pen_repeat(&pen, STYLE_BAR, ' ', pen.end);
}

static void add_zone(struct screen *screen, int from, const struct pen *pen, int key)
{
	screen_add_zone(screen, (struct area){ from, pen->y, pen->x - from, 1 }, key);
}

static void draw_tabs(struct screen *screen, struct pen pen)
{
	int needed = 0;
	bool roomy;

	for (size_t i = 0; i < view_count; i++)
		needed += (int)strlen(views[i]->name) + 3;
	roomy = needed + (int)view_count <= pen.end;
	for (size_t i = 0; i < view_count; i++) {
		bool chosen = i == screen->view;
		int from = pen.x, letters = chosen || needed <= pen.end ? pen.end : 3;

		pen_print(&pen, chosen ? STYLE_CHOSEN : STYLE_TITLE, roomy ? " %zu " : "%zu ",
			  i + 1);
		pen_print(&pen, chosen ? STYLE_CHOSEN : STYLE_PLAIN, "%.*s ", letters,
			  views[i]->name);
		add_zone(screen, from, &pen, '1' + (int)i);
	}
}

static void draw_caveat(const struct screen *screen, struct pen pen)
{
	const struct stretch *shown = screen->shown.stretches;
	struct caveats caveats;

	caveats_find(&caveats, screen_catalog(screen), shown, shown != NULL);
	if (caveats.count > 1)
		pen_print(&pen, STYLE_WARNING, "(1 of %zu; see ?) ", caveats.count);
	if (caveats.count)
		pen_text(&pen, STYLE_WARNING, caveats.texts[0]);
	caveats_release(&caveats);
}

static void draw_status(const struct screen *screen, struct pen pen)
{
	double progress = feed_progress(&screen->feed);

	if (screen->message) {
		pen_text(&pen, STYLE_STRONG, screen->message);
	} else if (screen->typing || *screen->filter) {
		pen_text(&pen, STYLE_TITLE, "Filter: ");
		pen_text(&pen, STYLE_STRONG, screen->filter);
		pen_repeat(&pen, STYLE_CURSOR, ' ', screen->typing);
		pen_text(&pen, STYLE_FAINT,
			 screen->typing ? "  Enter keeps it, Esc clears it" : "  Esc clears it");
	} else if (!isnan(progress)) {
		pen_print(&pen, STYLE_STRONG, "Reading %3.0f%% ", 100 * progress);
		pen_gauge(&pen, STYLE_TITLE, PROGRESS_WIDTH, progress);
	} else {
		draw_caveat(screen, pen);
	}
}

static void draw_hints(struct screen *screen, struct pen *pen, const struct hint *hint)
{
	for (; hint && hint->keys; hint++) {
		int from = pen->x;

		if (from + (int)(strlen(hint->keys) + strlen(hint->meaning)) + 2 > pen->end)
			return;
		pen_print(pen, STYLE_BAR_STRONG, " %s", hint->keys);
		pen_print(pen, STYLE_BAR, " %s", hint->meaning);
		add_zone(screen, from, pen, hint->key);
		pen_repeat(pen, STYLE_BAR, ' ', 1);
	}
}

static void draw_keys(struct screen *screen, struct pen pen)
{
	static const struct hint last[] = { { "?", "Help", '?' }, { "q", "Quit", 'q' }, { 0 } };
	static const struct hint growing[] = { { "Space", "Freeze", ' ' },
					       { "m", "Mark", 'm' },
					       { 0 } };
	static const struct hint common[] = {
		{ "e", "Export", 'e' }, { "w", "Period", 'w' }, { "Tab", "View", '\t' }, { 0 }
	};
	struct pen right = pen_take(&pen, -(int)strlen(" ? Help  q Quit "));

	draw_hints(screen, &right, last);
	draw_hints(screen, &pen, views[screen->view]->hints);
	draw_hints(screen, &pen, feed_is_growing(&screen->feed) ? growing : NULL);
	draw_hints(screen, &pen, common);
	pen_repeat(&pen, STYLE_BAR, ' ', pen.end);
}

void frame_draw(struct screen *screen, struct area area)
{
	draw_title(screen, pen_at(area, 0));
	draw_tabs(screen, pen_at(area, 1));
	draw_status(screen, pen_at(area_inset(area), area.height - 2));
	draw_keys(screen, pen_at(area, area.height - 1));
}
