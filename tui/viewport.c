// SPDX-License-Identifier: GPL-2.0-only
#include "tui/viewport.h"

#define SHORTEST_COLUMN (2 * NS_PER_US)
/* A selection this long snaps to the segments, which answers at once. */
#define SNAPPING_SEGMENTS 4

static uint64_t within(uint64_t time, uint64_t low, uint64_t high)
{
	return MAX(MIN(time, high), low);
}

static uint64_t column_ns(const struct viewport *viewport)
{
	return MAX(period_ns(viewport->period) / MAX(viewport->area.width, 1), 1);
}

static bool is_edge(const struct screen *screen, uint64_t time)
{
	const struct schedule *schedule = &screen_catalog(screen)->schedule;

	for (size_t i = 0; i < schedule->phase_count; i++)
		if (schedule->phases[i].from == time)
			return true;
	return false;
}

/* From the anchor's column to the cursor's, on round times or on marks. */
static struct period column_at(const struct viewport *viewport, int column)
{
	return plot_column(&(struct plot){ .period = viewport->period },
			   clamp(column, 0, viewport->area.width - 1), viewport->area.width);
}

static struct period column_around(const struct viewport *viewport, uint64_t time)
{
	if (time < viewport->period.from || time >= viewport->period.to)
		return (struct period){ time, time + 1 };
	return column_at(viewport, viewport_column(viewport, time));
}

/* From the anchor's column to the cursor's, on round times or on marks. */
static struct period selection_in_hand(const struct viewport *viewport, const struct screen *screen)
{
	uint64_t origin = screen_catalog(screen)->schedule.origin;
	uint64_t first = MIN(viewport->anchor, viewport->cursor);
	uint64_t last = MAX(viewport->anchor, viewport->cursor);
	uint64_t step = screen->feed.whole.fold.slices.step;
	uint64_t from = MAX(column_around(viewport, first).from, origin) - origin;
	uint64_t to = column_around(viewport, last).to - origin;

	if (!screen->feed.session && last - first < SNAPPING_SEGMENTS * step)
		step = round_step(column_ns(viewport));
	from = is_edge(screen, first) ? first : origin + from / step * step;
	to = is_edge(screen, last) && last > first ? last : origin + howmany(to, step) * step;
	return (struct period){ from, within(to, from, screen_extent(screen).to) };
}

static void settle(struct viewport *viewport, const struct screen *screen)
{
	struct period extent = screen_extent(screen);
	uint64_t usual = screen->feed.session ? viewport->area.width * NS_PER_S : period_ns(extent);
	uint64_t length = MIN(viewport->length ?: usual, extent.to), last = extent.to - length;

	if (feed_is_growing(&screen->feed) && !screen->frozen_at)
		viewport->cursor = viewport->anchor = 0;
	if (viewport->cursor) {
		viewport->cursor = within(viewport->cursor, extent.from, extent.to - 1);
		viewport->from =
			within(viewport->from, viewport->cursor + 1 - MIN(length, viewport->cursor),
			       viewport->cursor);
	}
	viewport->from = viewport->cursor ? MIN(MAX(viewport->from, extent.from), last) : last;
	viewport->period = (struct period){ viewport->from, viewport->from + length };
}

int viewport_column(const struct viewport *viewport, uint64_t time)
{
	double offset = (double)(int64_t)(time - viewport->period.from);
	double column = offset * viewport->area.width / (double)period_ns(viewport->period);

	return (int)floor(fmin(fmax(column, -1), viewport->area.width));
}

struct plot viewport_plot(struct viewport *viewport, struct screen *screen, struct area area)
{
	bool moving = feed_is_growing(&screen->feed) && !screen->frozen_at;

	viewport->area = area;
	settle(viewport, screen);
	return (struct plot){
		.trend = moving ? &screen->feed.whole.trend
				: feed_trend(&screen->feed, viewport->period, column_ns(viewport)),
		.period = viewport->period,
		.lit = viewport->anchor ? selection_in_hand(viewport, screen) : screen->selection,
		.cursor = viewport->cursor ? viewport_column(viewport, viewport->cursor) : -1,
	};
}

/* What scrolls cannot be pointed at, so the cursor freezes the screen. */
static void put_cursor(struct viewport *viewport, struct screen *screen, uint64_t time)
{
	struct period extent = screen_extent(screen);

	screen_freeze(screen);
	viewport->cursor = within(time, extent.from, extent.to - 1);
}

static uint64_t cursor_or_default(const struct viewport *viewport, const struct screen *screen)
{
	if (viewport->cursor)
		return viewport->cursor;
	return feed_is_growing(&screen->feed)
		       ? viewport->period.to - column_ns(viewport)
		       : viewport->period.from + period_ns(viewport->period) / 2;
}

static uint64_t shifted(uint64_t time, int64_t by)
{
	return by < 0 && (uint64_t)-by > time ? 0 : time + by;
}

static void move(struct viewport *viewport, struct screen *screen, int columns, bool pan)
{
	int64_t by = columns * (int64_t)column_ns(viewport);

	put_cursor(viewport, screen, shifted(cursor_or_default(viewport, screen), by));
	viewport->from = shifted(viewport->from, pan ? by : 0);
}

/* The cursor keeps its place on the screen. */
static void zoom(struct viewport *viewport, struct screen *screen, double factor)
{
	uint64_t width = viewport->area.width, before = period_ns(viewport->period);
	uint64_t all = period_ns(screen_extent(screen));
	bool live = screen->feed.session;

	viewport->length = within((uint64_t)((double)before * factor),
				  width * (live ? NS_PER_S / 8 : SHORTEST_COLUMN),
				  live ? MAX(all, width * NS_PER_S) : all);
	if (!viewport->cursor && feed_is_growing(&screen->feed))
		return;
	put_cursor(viewport, screen, cursor_or_default(viewport, screen));
	viewport->from = viewport->cursor - (uint64_t)((double)(viewport->cursor - viewport->from) *
						       (double)viewport->length / (double)before);
}

static void zoom_to(struct viewport *viewport, struct screen *screen, struct period period)
{
	if (!period_ns(period)) {
		screen_say(screen, xstrdup("Select a range first: Enter, move, Enter."));
		return;
	}
	put_cursor(viewport, screen, period.from);
	viewport->from = period.from;
	viewport->length = MAX(period_ns(period), viewport->area.width * SHORTEST_COLUMN);
}

/* The phase that a time is in. */
static struct period phase_around(const struct screen *screen, uint64_t time)
{
	const struct schedule *schedule = &screen_catalog(screen)->schedule;
	struct period phase = screen_extent(screen);

	for (size_t i = 0; i < schedule->phase_count; i++) {
		if (schedule->phases[i].from <= time)
			phase.from = MAX(phase.from, schedule->phases[i].from);
		else
			phase.to = MIN(phase.to, schedule->phases[i].from);
	}
	return phase;
}

static void begin_or_end_selection(struct viewport *viewport, struct screen *screen)
{
	put_cursor(viewport, screen, cursor_or_default(viewport, screen));
	if (viewport->anchor)
		screen->selection = selection_in_hand(viewport, screen);
	viewport->anchor = viewport->anchor ? 0 : viewport->cursor;
}

static void point_at(struct viewport *viewport, struct screen *screen, int x)
{
	struct period column = column_at(viewport, x - viewport->area.x);

	put_cursor(viewport, screen, column.from + period_ns(column) / 2);
}

static bool take_mouse(struct viewport *viewport, struct screen *screen, struct input input)
{
	bool inside = area_holds(viewport->area, input.x, input.y);

	if (input.key == INPUT_PRESS && inside) {
		point_at(viewport, screen, input.x);
		viewport->anchor = viewport->cursor;
		viewport->dragging = true;
	} else if (input.key == INPUT_RELEASE && viewport->dragging) {
		point_at(viewport, screen, input.x);
		if (viewport->anchor && viewport->cursor != viewport->anchor)
			begin_or_end_selection(viewport, screen);
		viewport->anchor = 0;
		viewport->dragging = false;
	} else if (input.key == INPUT_WHEEL_UP || input.key == INPUT_WHEEL_DOWN) {
		if (inside && !feed_is_growing(&screen->feed))
			point_at(viewport, screen, input.x);
		zoom(viewport, screen, input.key == INPUT_WHEEL_UP ? 0.5 : 2);
	} else {
		return false;
	}
	return true;
}

bool viewport_take(struct viewport *viewport, struct screen *screen, struct input input)
{
	uint64_t cursor = cursor_or_default(viewport, screen);
	int key = input.key, half = viewport->area.width / 2;

	if (!period_ns(viewport->period) || !period_ns(screen_extent(screen)))
		return false;
	if (key == INPUT_LEFT || key == INPUT_RIGHT)
		move(viewport, screen, key == INPUT_LEFT ? -1 : 1, false);
	else if (key == INPUT_PAGE_UP || key == INPUT_PAGE_DOWN)
		move(viewport, screen, key == INPUT_PAGE_UP ? -half : half, true);
	else if (key == INPUT_HOME || key == INPUT_END)
		put_cursor(viewport, screen, key == INPUT_HOME ? 0 : FOREVER);
	else if (key == '+' || key == '=' || key == '-')
		zoom(viewport, screen, key == '-' ? 2 : 0.5);
	else if (key == '0')
		viewport->length = 0;
	else if (key == 'z')
		zoom_to(viewport, screen, screen->selection);
	else if (key == '[')
		put_cursor(viewport, screen, phase_around(screen, cursor - 1).from);
	else if (key == ']')
		put_cursor(viewport, screen, phase_around(screen, cursor).to);
	else if (key == 'p')
		screen->selection = phase_around(screen, cursor);
	else if (key == INPUT_ENTER)
		begin_or_end_selection(viewport, screen);
	else if (key == INPUT_ESCAPE && viewport->anchor)
		viewport->anchor = 0;
	else
		return take_mouse(viewport, screen, input);
	return true;
}
