// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/slices.h"

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
	return a > FOREVER - b ? FOREVER : a + b;
}

void slices_release(struct slices *slices)
{
	for (size_t i = 0; i < slices->count; i++)
		tally_release(&slices->tallies[i]);
	free(slices->tallies);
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
	return begin < end ? MIN((end - begin - 1) / slices->step + 1, MAX_SLICES + 1) : 0;
}

struct piece slices_get(const struct slices *slices, size_t index)
{
	static struct tally empty;
	const struct schedule *schedule = slices->schedule;
	struct piece piece = { slices_begin(slices), slices_end(slices),
			       index < slices->count ? &slices->tallies[index] : &empty };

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
	if (slices->slicing == SLICE_BY_STEP)
		index = (time - begin) / slices->step;
	else if (slices->slicing == SLICE_BY_PHASE)
		index = span->phase;
	if (index >= MAX_SLICES) {
		slices->too_many = true;
		return false;
	}
	while (slices->count <= index)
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

void slices_spread(struct slices *slices, uint64_t from, uint64_t to, struct tally_key key,
		   double value, bool covers)
{
	for_each_piece(piece, slices, from, to)
	{
		struct sums *sums = tally_at(piece.tally, key);

		if (covers)
			sums->ns += piece.to - piece.from;
		if (value != 0)
			sums->value +=
				value * ((double)(piece.to - piece.from) / (double)(to - from));
	}
}
