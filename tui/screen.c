// SPDX-License-Identifier: GPL-2.0-only
#include "tui/screen.h"

#define LEAST_WIDTH 60
#define LEAST_HEIGHT 15
#define CONTROL(letter) ((letter)&0x1f)

const struct view *const views[] = { &overview_view, &wakeups_view, &cpus_view, &processes_view,
				     &timeline_view, &reports_view, &code_view, &advice_view };
const size_t view_count = ARRAY_SIZE(views);

const struct catalog *screen_catalog(const struct screen *screen)
{
	return &screen->feed.whole.fold.catalog;
}

struct period screen_extent(const struct screen *screen)
{
	const struct trend *trend = &screen->feed.whole.trend;
	struct period extent = history_period(&screen->feed.whole.fold);

	if (trend->count)
		extent.from = MIN(extent.from, trend->points->period.from);
	extent.to = screen->frozen_at ?: extent.to;
	extent.from = MIN(extent.from, extent.to);
	return extent;
}

static struct period wanted_period(const struct screen *screen)
{
	const struct fold *fold = &screen->feed.whole.fold;
	uint64_t origin = fold->catalog.schedule.origin, to = screen_extent(screen).to;
	/* While a result loads, the figures are of the latest that was read. */
	uint64_t recent = screen->feed.loading ? fold->slices.step : screen->recent_ns;
	uint64_t from = to - MIN(recent, to - origin);

	if (period_ns(screen->selection))
		return screen->selection;
	return (struct period){ from - (from - origin) % fold->slices.step, to };
}

struct period screen_period(const struct screen *screen)
{
	struct period wanted = wanted_period(screen);
	uint64_t kept = history_period(&screen->feed.whole.fold).from;
	const struct stretch *shown = screen->shown.stretches;

	if (wanted.from >= kept)
		return wanted;
	/* Sums that were made in time outlast their segments. */
	if (shown && shown->to == wanted.to && shown->from >= wanted.from && shown->from < kept)
		kept = shown->from;
	return (struct period){ MIN(kept, wanted.to), wanted.to };
}

const struct stretch *screen_stretch(struct screen *screen)
{
	struct period period = screen_period(screen);
	const struct stretch *shown = screen->shown.stretches;
	const struct fold *fold = period_ns(period) ? feed_fold(&screen->feed, period) : NULL;
	bool stands_still = screen->feed.session || screen->frozen_at ||
			    screen->shown_revision == screen->feed.revision;

	if (shown && fold == screen->shown_fold && stands_still &&
	    period_equals(period, (struct period){ shown->from, shown->to }))
		return shown;
	excerpt_release(&screen->shown);
	if (fold)
		excerpt_make(&screen->shown, fold, period, SLICE_WHOLE);
	screen->shown_fold = fold;
	screen->shown_revision = screen->feed.revision;
	screen->revision++;
	return screen->shown.stretches;
}

const struct stretch *screen_stretch_or_notice(struct screen *screen, struct area area)
{
	const struct stretch *stretch = screen_stretch(screen);

	if (stretch && stretch_seconds(stretch) > 0)
		return stretch;
	if (stretch)
		draw_notice(area, "Nothing is measured while paused",
			    "All of this period is a pause. w or the timeline chooses another, and "
			    "powerprof -command resume ends a pause.");
	else if (!isnan(feed_progress(&screen->feed)))
		draw_notice(area, "Reading the result", "The figures follow in a moment.");
	else if (period_ns(screen_period(screen)))
		draw_notice(area, "The result cannot be read again",
			    "It has been moved or removed. Esc goes back to all of it.");
	else if (screen->frozen_at || period_ns(screen->selection))
		draw_notice(area, "This time is no longer kept",
			    "Esc clears a selection, and Space goes on to the present.");
	else if (feed_is_growing(&screen->feed))
		draw_notice(area, "Measuring", "The figures follow in a moment.");
	else
		draw_notice(area, "Nothing was measured",
			    "The collection ended before it had stored anything.");
	return NULL;
}

void screen_report(struct screen *screen, const char *name, const struct query *query,
		   struct table *table)
{
	const struct report *report = report_named(name);
	const struct excerpt *excerpt = &screen->shown;
	struct excerpt sliced = { 0 };
	char *error = NULL;

	if (screen->feed.session)
		screen->search.result = screen->feed.session->result.path;
	/* Naming code changes no figure. */
	if (report_shows_code(report, query))
		error = symbols_load((struct catalog *)&screen->shown_fold->catalog,
				     &screen->search);
	if (error)
		screen_say(screen, error);
	if (report->slicing != SLICE_WHOLE) {
		excerpt_make(&sliced, screen->shown_fold, screen_period(screen), report->slicing);
		excerpt = &sliced;
	}
	error = report_run(report,
			   &(struct report_input){ .catalog = &screen->shown_fold->catalog,
						   .stretches = excerpt->stretches,
						   .count = excerpt->count,
						   .query = query,
						   .search = &screen->search },
			   table);
	if (error)
		screen_say(screen, error);
	excerpt_release(&sliced);
}

void screen_say(struct screen *screen, char *message)
{
	free(screen->message);
	screen->message = message;
}

void screen_add_zone(struct screen *screen, struct area area, int key)
{
	if (screen->zone_count < MOST_ZONES)
		screen->zones[screen->zone_count++] = (struct zone){ area, key };
}

void format_time(char text[static NUMBER_TEXT_SIZE], uint64_t ns)
{
	format_number(text, &(struct column){ .type = COLUMN_REAL }, to_seconds(ns), true);
}

void screen_draw(struct screen *screen)
{
	struct area area = terminal_frame(), body = area;

	screen->zone_count = 0;
	if (area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT) {
		AUTO_FREE char *text =
			xasprintf("Too small: %dx%d. It needs %dx%d. q quits.", area.width,
				  area.height, LEAST_WIDTH, LEAST_HEIGHT);

		draw_wrapped(area, STYLE_WARNING, text);
		return;
	}
	/* Also under a view that has no use for them, or old sums would hold on to their threads.
	 */
	if (screen->feed.session)
		screen_stretch(screen);
	area_take_top(&body, 2);
	area_take_bottom(&body, 2);
	if (screen->helping)
		help_draw(screen, area_inset(body));
	else
		views[screen->view]->draw(screen, body);
	frame_draw(screen, area);
}

void screen_freeze(struct screen *screen)
{
	if (feed_is_growing(&screen->feed) && !screen->feed.loading)
		screen->frozen_at = screen_extent(screen).to;
}

static void toggle_freeze(struct screen *screen)
{
	if (screen->frozen_at)
		screen->frozen_at = 0;
	else if (feed_is_growing(&screen->feed))
		screen_freeze(screen);
	else
		screen_say(screen, xstrdup("This result is finished, so it stands still already."));
}

static void choose_next_reach(struct screen *screen)
{
	static const uint64_t reaches[] = { NS_PER_S, 5 * NS_PER_S, 30 * NS_PER_S, FOREVER };
	size_t next = 0;

	while (next < ARRAY_SIZE(reaches) && reaches[next] <= screen->recent_ns)
		next++;
	screen->recent_ns = reaches[next % ARRAY_SIZE(reaches)];
	screen->selection = (struct period){ 0 };
}

static void mark(struct screen *screen)
{
	const struct schedule *schedule = &screen_catalog(screen)->schedule;
	AUTO_FREE char *reply = NULL;
	int error;

	if (screen->feed.session) {
		session_mark(screen->feed.session);
		screen_say(screen,
			   screen->feed.session->proxy
				   ? xstrdup("Set a mark.")
				   : xasprintf("Set %s.",
					       schedule->phases[schedule->phase_count - 1].label));
	} else if (!feed_is_growing(&screen->feed)) {
		screen_say(screen, xstrdup("A finished result takes no more marks."));
	} else if ((error = control_send(screen->feed.result, "mark", &reply))) {
		screen_say(screen,
			   xasprintf("The collector does not answer: %s.", strerror(error)));
	} else {
		screen_say(screen, xstrdup("Set a mark."));
	}
}

static void show_view(struct screen *screen, size_t view)
{
	screen->view = view % view_count;
	screen->filter[0] = '\0';
}

static void type_filter(struct screen *screen, int key)
{
	size_t length = strlen(screen->filter);

	screen->typing = key != INPUT_ENTER && key != INPUT_ESCAPE;
	if (key == INPUT_ESCAPE || key == CONTROL('u')) {
		length = 0;
	} else if (key == INPUT_BACKSPACE) {
		/* All the bytes of the last character. */
		while (length && (screen->filter[--length] & 0xc0) == 0x80)
			continue;
	} else if (key >= ' ' && key < INPUT_UP && length + 1 < FILTER_SIZE) {
		screen->filter[length++] = (char)key;
	}
	screen->filter[length] = '\0';
}

static void take_common(struct screen *screen, int key)
{
	if (key >= '1' && key < '1' + (int)view_count)
		show_view(screen, key - '1');
	else if (key == '\t' || key == INPUT_BACK_TAB)
		show_view(screen, screen->view + (key == '\t' ? 1 : view_count - 1));
	else if (key == '/' && views[screen->view]->filters)
		screen->typing = true;
	else if (key == '/')
		screen_say(screen, xstrdup("Only tables can be filtered: see 2, 4 and 6."));
	else if (key == INPUT_ESCAPE)
		screen->selection = (struct period){ 0 };
	else if (key == ' ')
		toggle_freeze(screen);
	else if (key == 'w')
		choose_next_reach(screen);
	else if (key == 'm')
		mark(screen);
	else if (key == 'e')
		export_view(screen);
	else if (key == CONTROL('l'))
		terminal_repaint();
	screen->helping = key == '?' || key == 'h';
	screen->quitting |= key == 'q';
}

static int key_of_click(const struct screen *screen, struct input input)
{
	for (size_t i = 0; input.key == INPUT_PRESS && i < screen->zone_count; i++)
		if (area_holds(screen->zones[i].area, input.x, input.y))
			return screen->zones[i].key;
	return input.key;
}

void screen_take(struct screen *screen, struct input input)
{
	const struct view *view = views[screen->view];

	if (input.key == INPUT_OTHER)
		return;
	input.key = key_of_click(screen, input);
	if (input.key != INPUT_RELEASE)
		screen_say(screen, NULL);
	if (screen->helping)
		screen->helping = input.key == INPUT_RELEASE;
	else if (screen->typing && (input.key < INPUT_UP || input.key == INPUT_BACKSPACE))
		type_filter(screen, input.key);
	else if (input.key == INPUT_ESCAPE && *screen->filter)
		screen->filter[0] = '\0';
	else if (!view->take || !view->take(screen, input))
		take_common(screen, input.key);
}

void screen_release(struct screen *screen)
{
	excerpt_release(&screen->shown);
	feed_release(&screen->feed);
	free(screen->message);
}
