// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/trend.h"

#include "analysis/figures.h"

#include <math.h>

/* From 0 for always busy to 1 for always in the CPU's deepest state. */
static double depth_of(const struct usage *usage, const struct cpu_info *cpu)
{
	double weighted = 0;
	int states = 0;

	for (int i = 0; i < PP_MAX_IDLE_STATES; i++)
		states = cpu->states[i].name ? i + 1 : states;
	for (int i = 0; i < states; i++)
		weighted += usage->states[i].seconds * (i + 1) / states;
	return (states && usage->has_states ? weighted : usage->idle) / (usage->busy + usage->idle);
}

static void fill_point(struct trend_point *point, const struct stretch *stretch)
{
	const struct catalog *catalog = stretch->catalog;
	AUTO_FREE struct usage *cpus = usage_by_cpu(stretch);
	size_t meter = SERIES_METER;
	struct figures figures;
	float *values;

	figures_compute(&figures, stretch);
	point->period = (struct period){ stretch->from, stretch->to };
	point->count = SERIES_DEPTH + catalog->cpu_end;
	point->values = values = xcalloc(point->count, sizeof(*values));
	values[SERIES_POWER] = (float)figures.average_w;
	values[SERIES_WAKEUPS] = (float)figures.wakeups_per_s;
	values[SERIES_BUSY] = (float)figures.busy_percent;
	values[SERIES_REQUESTED_MHZ] = (float)figures.requested_mhz;
	values[SERIES_BUSY_MHZ] = (float)figures.busy_mhz;
	values[SERIES_UNHALTED] = (float)(figures.usage.unhalted / figures.usage.counted);
	hash_for_each(counter, catalog->counters)
		if (counter->about.role == PP_ROLE_ENERGY && meter < SERIES_DEPTH)
			values[meter++] = (float)stretch_counter(stretch, counter).average;
	for (unsigned int cpu = 0; cpu < catalog->cpu_end; cpu++)
		values[SERIES_DEPTH + cpu] = (float)depth_of(&cpus[cpu], &catalog->cpus[cpu]);
}

static void drop_before(struct trend *trend, uint64_t time)
{
	size_t dropped = 0;

	while (dropped < trend->count && trend->points[dropped].period.to <= time)
		free(trend->points[dropped++].values);
	trend->count -= dropped;
	if (dropped)
		memmove(trend->points, trend->points + dropped,
			trend->count * sizeof(*trend->points));
}

void trend_update(struct trend *trend, struct fold *fold, uint64_t longest_ns)
{
	const struct slices *slices = &fold->slices;
	uint64_t changed = history_take_changes(fold), end = history_period(fold).to, done;

	while (trend->count && trend->points[trend->count - 1].period.to > changed)
		free(trend->points[--trend->count].values);
	done = trend->count ? trend->points[trend->count - 1].period.to : 0;
	for (size_t i = slices_segment_from(slices, done);
	     i < slices->segment_count && slices->segments[i].from < end; i++) {
		const struct segment *segment = &slices->segments[i];

		fill_point(
			APPEND(trend->points, trend->count),
			&(struct stretch){ .catalog = &fold->catalog,
					   .tally = &segment->tally,
					   .from = segment->from,
					   .to = slices_segment_bounds(slices, segment->from).to });
	}
	drop_before(trend, end - MIN(end, longest_ns));
}

static size_t first_after(const struct trend *trend, uint64_t time)
{
	size_t first = 0;

	for (size_t jump = trend->count; jump; jump /= 2)
		while (first + jump <= trend->count &&
		       trend->points[first + jump - 1].period.to <= time)
			first += jump;
	return first;
}

double trend_mean(const struct trend *trend, struct period period, size_t series, size_t count)
{
	double sum = 0, weights = 0;

	for (size_t i = first_after(trend, period.from);
	     i < trend->count && trend->points[i].period.from < period.to; i++) {
		const struct trend_point *point = &trend->points[i];
		double weight = (double)(MIN(period.to, point->period.to) -
					 MAX(period.from, point->period.from));

		if (series == SERIES_BUSY_MHZ)
			weight *= point->values[SERIES_UNHALTED];
		for (size_t k = series; k < MIN(series + count, point->count); k++) {
			if (!isfinite(point->values[k]))
				continue;
			sum += weight * point->values[k];
			weights += weight;
		}
	}
	return weights > 0 ? sum / weights : NAN;
}

void trend_release(struct trend *trend)
{
	drop_before(trend, FOREVER);
	free(trend->points);
	*trend = (struct trend){ 0 };
}
