// SPDX-License-Identifier: GPL-2.0-only
/* Spreads each counter reading over the time that it covers. */
#include "analysis/attribution.h"
#include "analysis/fold.h"

#include <math.h>

/* 100 ms, less the jitter of readings that are 100 ms apart. */
#define PEAK_WINDOW (95 * NS_PER_MS)
#define FREQUENCY_STEP_KHZ 100000
/* The kernel's own frequency field has 32 bits of kHz. */
#define MAX_KHZ 4e9

static void raise_peak(struct fold *fold, uint64_t from, uint64_t to, struct tally_key key,
		       double peak)
{
	for_each_piece(piece, &fold->slices, from, to)
	{
		struct sums *sums = tally_at(piece.tally, key);

		sums->peak = fmax(sums->peak, peak);
	}
}

/* Over a few milliseconds, a meter's own steps would look like peaks. */
static void track_peak_rate(struct fold *fold, struct counter_progress *progress,
			    const struct pp_record *record, struct tally_key key, double increase)
{
	if (record->start != progress->peak_from + progress->peak_ns)
		*progress = (struct counter_progress){ .level = progress->level,
						       .level_time = progress->level_time,
						       .peak_from = record->start };
	progress->peak_ns += record->time - record->start;
	progress->peak_sum += increase;
	if (progress->peak_ns < PEAK_WINDOW)
		return;
	raise_peak(fold, progress->peak_from, record->time, key,
		   progress->peak_sum / to_seconds(progress->peak_ns));
	progress->peak_from = record->time;
	progress->peak_ns = 0;
	progress->peak_sum = 0;
}

/* By the trapezoid rule. */
static double integrate_level(struct counter_progress *progress, const struct pp_record *record,
			      double level)
{
	double before = progress->level_time == record->start ? progress->level : level;

	progress->level = level;
	progress->level_time = record->time;
	return (before + level) / 2 * to_seconds(record->time - record->start);
}

static void fold_cycles(struct fold *fold, unsigned int cpu, const struct pp_record *record,
			double cycles)
{
	struct cpu_progress *progress = fold_cpu(fold, cpu);
	double seconds = progress->unhalted, khz;

	progress->unhalted = 0;
	if (seconds <= 0 || cycles <= 0)
		return;
	khz = fmin(cycles / seconds / 1000, MAX_KHZ);
	if (!fold->options.machine_wide)
		slices_spread(
			&fold->slices, record->start, record->time,
			tally_key(TALLY_ACHIEVED, cpu,
				  (uint32_t)lround(khz / FREQUENCY_STEP_KHZ) * FREQUENCY_STEP_KHZ,
				  NULL),
			seconds, false);
	if (fold->attribution)
		attribution_frequency(fold->attribution, cpu, record->start, record->time, khz,
				      true);
}

/* The kernel and the driver count a sleep only when it ends, so it may reach far back. */
static void fold_idle_time(struct fold *fold, struct counter_progress *progress,
			   const struct pp_record *record, struct tally_key key, double seconds)
{
	uint64_t ns = (uint64_t)fmin(fmax(seconds, 0) * NS_PER_S, (double)record->time / 2);
	/* It began after the last one that was counted had ended. */
	uint64_t began = MAX(record->time - ns, progress->credited_after);

	slices_spread(&fold->slices, record->start, record->time, key, 0, true);
	slices_spread(&fold->slices, MIN(record->start, began), record->time, key, seconds, false);
	if (ns)
		progress->credited_after = record->start;
}

void fold_sample(struct fold *fold, const struct pp_record *record)
{
	struct counter_info *counter = catalog_counter(&fold->catalog, record->sample.id);
	const struct pp_counter *about;
	struct tally_key key;
	double value;

	if (!counter)
		return;
	about = &counter->about;
	key = tally_key(TALLY_COUNTER, 0, 0,
			fold->options.machine_wide ? counter->series : counter);
	counter->moved |= record->sample.value != 0;
	if (about->flags & PP_COUNTER_LEVEL) {
		double level = (double)unzigzag(record->sample.value) * about->scale;

		value = integrate_level(&counter->progress, record, level);
		if (about->role != PP_ROLE_ENERGY)
			raise_peak(fold, MIN(record->start, record->time - 1),
				   record->time + (record->start == record->time), key, level);
	} else {
		value = (double)record->sample.value * about->scale;
	}

	if (about->role == PP_ROLE_IDLE_TIME || about->role == PP_ROLE_CORE_STATE)
		fold_idle_time(fold, &counter->progress, record, key, value);
	else
		slices_spread(&fold->slices, record->start, record->time, key, value, true);

	if (about->role == PP_ROLE_ENERGY ||
	    (about->role == PP_ROLE_PLAIN && !(about->flags & PP_COUNTER_LEVEL)))
		track_peak_rate(fold, &counter->progress, record, key, value);
	if (about->role == PP_ROLE_ENERGY && fold->attribution)
		attribution_energy(fold->attribution, counter, record->start, record->time, value);
	else if (about->role == PP_ROLE_UNHALTED_TIME)
		fold_cpu(fold, about->cpu)->unhalted = value;
	else if (about->role == PP_ROLE_CYCLES)
		fold_cycles(fold, about->cpu, record, value);
	else if (about->role == PP_ROLE_FREQUENCY_TIME && fold->attribution && value > 0)
		attribution_frequency(fold->attribution, about->cpu,
				      record->time - MIN((uint64_t)fmin(value * NS_PER_S, 1e18),
							 record->time - record->start),
				      record->time, about->index, false);
}
