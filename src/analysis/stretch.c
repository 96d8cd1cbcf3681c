// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/stretch.h"

#include <math.h>

/* Counters are read a moment before a flush, so a cut-off result lacks that moment. */
#define NEGLIGIBLE_GAP_S 0.005

static const struct measurement unknown = { NAN, NAN, NAN, 0 };

struct stretch stretch_of_slice(const struct fold *fold, size_t index)
{
	struct piece slice = slices_get(&fold->slices, index);

	return (struct stretch){ &fold->catalog, fold->attribution, slice.tally,
				 slice.from,	 slice.to,	    fold->options.machine_wide };
}

struct stretch *stretches_of(const struct fold *fold)
{
	size_t count = slices_count(&fold->slices);
	struct stretch *stretches = xcalloc(count, sizeof(*stretches));

	for (size_t i = 0; i < count; i++)
		stretches[i] = stretch_of_slice(fold, i);
	return stretches;
}

double stretch_seconds(const struct stretch *stretch)
{
	return to_seconds(
		schedule_measured_ns(&stretch->catalog->schedule, stretch->from, stretch->to));
}

double stretch_start(const struct stretch *stretch)
{
	return to_seconds(stretch->from - stretch->catalog->schedule.origin);
}

bool stretch_is_everything(const struct stretch *stretch)
{
	const struct schedule *schedule = &stretch->catalog->schedule;

	return schedule_measured_ns(schedule, stretch->from, stretch->to) ==
	       schedule->horizon - schedule->origin;
}

bool counter_is_stuck(const struct counter_info *counter)
{
	enum pp_coverage coverage = counter->about.coverage;

	return counter->about.role == PP_ROLE_ENERGY && !counter->moved &&
	       (coverage == PP_COVERS_PROCESSOR || coverage == PP_COVERS_SYSTEM);
}

static struct sums sums_of(const struct stretch *stretch, const struct counter_info *counter)
{
	return tally_get(stretch->tally, tally_key(TALLY_COUNTER, 0, 0, counter));
}

static struct measurement measure(const struct counter_info *counter, struct sums sums)
{
	double seconds = to_seconds(sums.ns), average;

	if (!sums.ns || counter_is_stuck(counter))
		return unknown;
	average = sums.value / seconds;
	/* The last few milliseconds are in no peak's window, and may lift the average above it. */
	return (struct measurement){ sums.value, average,
				     isnan(sums.peak) ? NAN : fmax(sums.peak, average), seconds };
}

struct measurement stretch_counter(const struct stretch *stretch,
				   const struct counter_info *counter)
{
	return measure(counter, sums_of(stretch, counter));
}

struct measurement stretch_series(const struct stretch *stretch, const struct counter_info *series)
{
	struct sums sums = sums_of(stretch, series);

	/* A machine-wide tally has them added up already. */
	for (const struct counter_info *next = series->next_in_series;
	     next && !stretch->machine_wide; next = next->next_in_series)
		sums_add(&sums, sums_of(stretch, next));
	return measure(series, sums);
}

double stretch_gap(const struct stretch *stretch, struct measurement measurement)
{
	double gap = stretch_seconds(stretch) - measurement.seconds;

	return gap < NEGLIGIBLE_GAP_S ? 0 : gap;
}

static void add(struct measurement *sum, struct measurement part)
{
	if (sum->seconds == 0)
		*sum = (struct measurement){ .peak = NAN, .seconds = part.seconds };
	sum->total += part.total;
	sum->average += part.average;
	sum->seconds = fmin(sum->seconds, part.seconds);
}

struct measurement stretch_role(const struct stretch *stretch, enum pp_role role)
{
	struct measurement sum = unknown;

	hash_for_each(entry, stretch->tally->entries) {
		const struct counter_info *counter = entry->key.subject;

		if (entry->key.kind == TALLY_COUNTER && counter->about.role == role &&
		    entry->sums.ns)
			add(&sum, stretch_counter(stretch, counter));
	}
	return sum;
}

struct measurement stretch_energy(const struct stretch *stretch)
{
	struct measurement sum = unknown;

	for (const struct counter_info *counter = stretch->catalog->series; counter;
	     counter = counter->series_hh.next) {
		struct measurement part;

		/* Client processors have a memory counter that never moves. */
		if (!(counter->about.flags & PP_COUNTER_IN_TOTAL) ||
		    (counter_is_stuck(counter) &&
		     streq(strrchr(counter->about.name, '/'), "/dram")))
			continue;
		part = stretch_counter(stretch, counter);
		if (isnan(part.total))
			return unknown;
		add(&sum, part);
	}
	return sum;
}
