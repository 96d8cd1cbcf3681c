/* SPDX-License-Identifier: GPL-2.0-only */
/* What all views share: the period that is shown, the frame around them, and the common keys. */
#ifndef TUI_SCREEN_H
#define TUI_SCREEN_H

#include "report/reports.h"
#include "tui/draw.h"
#include "tui/feed.h"

#define MOST_ZONES 32
#define FILTER_SIZE 64

struct screen;

/* An entry of the key bar. A click on it sends "key". */
struct hint {
	const char *keys, *meaning;
	int key;
};

/* A new view is a file in views/, and a line in views[]. */
struct view {
	const char *name;
	void (*draw)(struct screen *screen, struct area area);
	/* Sees each key first, and returns whether it took it. */
	bool (*take)(struct screen *screen, struct input input);
	/* Fills a table with what is shown, and returns its name; or NULL if there is none. */
	const char *(*export)(struct screen *screen, struct table *table);
	const struct hint *hints; /* up to an empty one */
	bool reads_cpus;	  /* it shows figures that can be had only by waking every CPU */
	bool filters;
};

extern const struct view overview_view, wakeups_view, cpus_view, processes_view, timeline_view,
	reports_view, code_view, advice_view;
extern const struct view *const views[];
extern const size_t view_count;

struct screen {
	struct feed feed;
	size_t view;
	struct search search;
	struct period selection; /* empty for none */
	uint64_t frozen_at;	 /* 0 while it follows */
	uint64_t recent_ns;	 /* how far back from the end the figures reach */
	char filter[FILTER_SIZE];
	bool typing, helping, quitting;
	char *message; /* until the next key */

	struct excerpt shown;
	const struct fold *shown_fold;
	uint64_t shown_revision;
	uint64_t revision; /* changes whenever "shown" does */

	struct zone {
		struct area area;
		int key;
	} zones[MOST_ZONES];
	size_t zone_count;
};

void screen_draw(struct screen *screen);
void screen_take(struct screen *screen, struct input input);
void screen_release(struct screen *screen);

const struct catalog *screen_catalog(const struct screen *screen);
/* All that there is to look at, and the part of it that the figures are of. */
struct period screen_extent(const struct screen *screen);
struct period screen_period(const struct screen *screen);
/* The sums of that period, or NULL while they are being read. */
const struct stretch *screen_stretch(struct screen *screen);
/* As screen_stretch(), but the area then says why there is nothing. */
const struct stretch *screen_stretch_or_notice(struct screen *screen, struct area area);
/* Runs a report on that period. It needs screen_stretch() to have succeeded. */
void screen_report(struct screen *screen, const char *name, const struct query *query,
		   struct table *table);

void screen_freeze(struct screen *screen);
void screen_say(struct screen *screen, char *message);
/* Until the next frame, a click in the area is this key. */
void screen_add_zone(struct screen *screen, struct area area, int key);
/* Seconds from the start of the run, with the decimals that they need. */
void format_time(char text[static NUMBER_TEXT_SIZE], uint64_t ns);

void frame_draw(struct screen *screen, struct area area);
void help_draw(struct screen *screen, struct area area);
void export_view(struct screen *screen);

#endif
