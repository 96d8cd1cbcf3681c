/* SPDX-License-Identifier: GPL-2.0-only */
/* Shares what happened over a span of time among the tallies that a report wants. */
#ifndef ANALYSIS_SLICES_H
#define ANALYSIS_SLICES_H

#include "analysis/schedule.h"
#include "analysis/spool.h"

#define MAX_SLICES 1000000
#define MAX_SPOOLED_SLICES 100000000

enum slicing {
	SLICE_WHOLE,
	SLICE_BY_STEP,
	SLICE_BY_PHASE,
	SLICE_BY_SEGMENT, /* by step and at marks, for analysis/history.h */
};

/* A part of a span that was measured, is in the range, and lies within one slice. */
struct piece {
	uint64_t from, to;
	struct tally *tally;
};

/* It lasts until the next multiple of the step, or the next mark. */
struct segment {
	uint64_t from;
	struct tally tally;
};

struct slices {
	const struct schedule *schedule;
	enum slicing slicing;
	uint64_t range_from, range_to; /* from the start of the run; "range_to" may be FOREVER */
	uint64_t step;
	struct tally *tallies;
	size_t count;
	struct segment *segments; /* in time order, in place of "tallies" */
	size_t segment_count;
	uint64_t changed_from;	  /* the start of the earliest segment that was looked up */
	struct spool *spool;	  /* if there is one, it has the tallies of SLICE_BY_STEP */
	struct spread *postponed; /* those too long for the spool's pages in memory */
	size_t postponed_count;
	bool too_many;
	struct piece recent; /* the bounds of the last slice that was looked up */
};

void slices_release(struct slices *slices);
/* The range in the recording's own times, cut to its horizon. */
uint64_t slices_begin(const struct slices *slices);
uint64_t slices_end(const struct slices *slices);
/* How many slices the range has, and the bounds and the tally of one. */
size_t slices_count(const struct slices *slices);
struct piece slices_get(const struct slices *slices, size_t index);
/* With a spool, once all is folded: lets slices_get() give the SPOOL_PAGE from "first" on. */
void slices_recall(struct slices *slices, size_t first);

static inline size_t slices_limit(const struct slices *slices)
{
	return slices->spool ? MAX_SPOOLED_SLICES : MAX_SLICES;
}

/* The bounds of the segment that a measured time is in, without its tally. */
struct piece slices_segment_bounds(const struct slices *slices, uint64_t time);
/* The index of the first segment that starts at "time" or later. */
size_t slices_segment_from(const struct slices *slices, uint64_t time);

bool slices_seek(struct slices *slices, uint64_t time, uint64_t limit);

/* Moves "piece" on to the next one before "to". Start with its "to" at the span's start. */
static inline bool slices_next(struct slices *slices, struct piece *piece, uint64_t to)
{
	const struct piece *recent = &slices->recent;
	uint64_t from = piece->to;

	if (from >= to ||
	    ((from < recent->from || from >= recent->to) && !slices_seek(slices, from, to)))
		return false;
	*piece = (struct piece){ MAX(from, recent->from), MIN(to, recent->to), recent->tally };
	return true;
}

#define for_each_piece(name, slices, start, end) \
	for (struct piece name = { .to = (start) }; slices_next(slices, &(name), end);)

/* The sums that an instant counts in, or NULL. They last until the next look-up. */
struct sums *slices_at(struct slices *slices, uint64_t time, struct tally_key key);
/* Adds the time covered, if "covers", and "value" in proportion. */
void slices_spread(struct slices *slices, uint64_t from, uint64_t to, struct tally_key key,
		   double value, bool covers);

#endif
