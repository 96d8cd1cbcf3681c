// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/slices.h"

struct spread {
	uint64_t from, to;
	struct tally_key key;
	double value;
	bool covers;
};

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
	return a > FOREVER - b ? FOREVER : a + b;
}

void slices_release(struct slices *slices)
{
	for (size_t i = 0; i < slices->count; i++)
		tally_release(&slices->tallies[i]);
	free(slices->tallies);
	for (size_t i = 0; i < slices->segment_count; i++)
		tally_release(&slices->segments[i].tally);
	free(slices->segments);
	spool_free(slices->spool);
	free(slices->postponed);
}

uint64_t slices_begin(const struct slices *slices)
{
	return add_saturating(slices->schedule->origin, slices->range_from);
}

uint64_t slices_end(const struct slices *slices)
{
	const struct schedule *schedule = slices->schedule;

	if (!schedule->origin)
		return 0;
	return MIN(add_saturating(schedule->origin, slices->range_to), schedule->horizon);
}

size_t slices_count(const struct slices *slices)
{
	uint64_t begin = slices_begin(slices), end = slices_end(slices);

	if (slices->slicing == SLICE_BY_PHASE)
		return slices->schedule->phase_count;
	if (slices->slicing == SLICE_WHOLE)
		return 1;
	return begin < end ? MIN((end - begin - 1) / slices->step + 1, slices_limit(slices) + 1)
			   : 0;
}

struct piece slices_get(const struct slices *slices, size_t index)
{
	static struct tally empty;
	const struct schedule *schedule = slices->schedule;
	struct piece piece = { slices_begin(slices), slices_end(slices),
			       index < slices->count ? &slices->tallies[index] : &empty };

	if (slices->spool)
		piece.tally = spool_tally(slices->spool, index);
	if (slices->slicing == SLICE_BY_STEP) {
		piece.from += index * slices->step;
		piece.to = MIN(piece.to, add_saturating(piece.from, slices->step));
	} else if (slices->slicing == SLICE_BY_PHASE) {
		piece.from = MAX(piece.from, schedule->phases[index].from);
		if (index + 1 < schedule->phase_count)
			piece.to = MIN(piece.to, schedule->phases[index + 1].from);
	}
	piece.to = MAX(piece.to, piece.from);
	return piece;
}

struct piece slices_segment_bounds(const struct slices *slices, uint64_t time)
{
	const struct schedule *schedule = slices->schedule;
	const struct measured *span = schedule_span_after(schedule, time);
	size_t phase = span ? span->phase : schedule->phase_count - 1;
	uint64_t from = time - (time - schedule->origin) % slices->step;
	uint64_t to = MIN(add_saturating(from, slices->step), slices_end(slices));

	if (phase + 1 < schedule->phase_count)
		to = MIN(to, schedule->phases[phase + 1].from);
	from = MAX(MAX(from, schedule->phases[phase].from), slices_begin(slices));
	return (struct piece){ from, to, NULL };
}

size_t slices_segment_from(const struct slices *slices, uint64_t time)
{
	size_t low = 0, high = slices->segment_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (slices->segments[middle].from < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool seek_segment(struct slices *slices, uint64_t time, const struct measured *span)
{
	struct piece bounds = slices_segment_bounds(slices, time);
	size_t index = slices_segment_from(slices, bounds.from);
	size_t later = slices->segment_count - index;

	if (!later || slices->segments[index].from != bounds.from) {
		if (slices->segment_count >= MAX_SLICES) {
			slices->too_many = true;
			return false;
		}
		APPEND(slices->segments, slices->segment_count)->from = 0;
		memmove(&slices->segments[index + 1], &slices->segments[index],
			later * sizeof(*slices->segments));
		slices->segments[index] = (struct segment){ .from = bounds.from };
	}
	slices->changed_from = MIN(slices->changed_from, bounds.from);
	slices->recent = (struct piece){ MAX(bounds.from, span->from), MIN(bounds.to, span->to),
					 &slices->segments[index].tally };
	return true;
}

/* Makes "recent" the first slice with measured time from "time" on, if that is before "limit". */
bool slices_seek(struct slices *slices, uint64_t time, uint64_t limit)
{
	uint64_t begin = slices_begin(slices), index = 0;
	const struct measured *span = schedule_span_after(slices->schedule, MAX(time, begin));
	struct piece slice;

	if (!span)
		return false;
	time = MAX(MAX(time, begin), span->from);
	if (time >= MIN(limit, slices_end(slices)))
		return false;
	if (slices->slicing == SLICE_BY_SEGMENT)
		return seek_segment(slices, time, span);
	if (slices->slicing == SLICE_BY_STEP)
		index = (time - begin) / slices->step;
	else if (slices->slicing == SLICE_BY_PHASE)
		index = span->phase;
	if (index >= slices_limit(slices) ||
	    (slices->schedule->horizon != FOREVER && slices_count(slices) > slices_limit(slices))) {
		slices->too_many = true;
		return false;
	}
	while (!slices->spool && slices->count <= index)
		APPEND(slices->tallies, slices->count)->entries = NULL;
	slice = slices_get(slices, index);
	slices->recent =
		(struct piece){ MAX(slice.from, span->from), MIN(slice.to, span->to), slice.tally };
	return true;
}

struct sums *slices_at(struct slices *slices, uint64_t time, struct tally_key key)
{
	struct piece piece = { .to = time };

	return slices_next(slices, &piece, time + 1) ? tally_at(piece.tally, key) : NULL;
}

static void spread_between(struct slices *slices, const struct spread *spread, uint64_t from,
			   uint64_t to)
{
	for_each_piece(piece, slices, from, to)
	{
		struct sums *sums = tally_at(piece.tally, spread->key);

		if (spread->covers)
			sums->ns += piece.to - piece.from;
		if (spread->value != 0)
			sums->value += spread->value * ((double)(piece.to - piece.from) /
							(double)(spread->to - spread->from));
	}
}

void slices_spread(struct slices *slices, uint64_t from, uint64_t to, struct tally_key key,
		   double value, bool covers)
{
	struct spread spread = { from, to, key, value, covers };

	/* Thousands of counters that are read only at the edges would each rewrite every page. */
	if (slices->spool && to > from && (to - from) / (SPOOL_IN_MEMORY / 2) > slices->step)
		*APPEND(slices->postponed, slices->postponed_count) = spread;
	else
		spread_between(slices, &spread, from, to);
}

void slices_recall(struct slices *slices, size_t first)
{
	uint64_t from, to;

	spool_recall(slices->spool, first);
	slices->recent = (struct piece){ 0 };
	from = slices_get(slices, first).from;
	to = slices_get(slices, MIN(first + SPOOL_PAGE, slices_count(slices)) - 1).to;
	for (size_t i = 0; i < slices->postponed_count; i++) {
		const struct spread *spread = &slices->postponed[i];

		spread_between(slices, spread, MAX(from, spread->from), MIN(to, spread->to));
	}
}
