// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/attribution.h"

#include <math.h>

/* Energy counters move about once a millisecond, which would swamp shorter intervals. */
#define SHORTEST_INTERVAL (95 * NS_PER_MS)
/* The share of an interval that a thread must run for to be fitted on its own. */
#define COLUMN_SHARE 0.01
#define LONGEST_MEAN (1500 * NS_PER_MS)
#define MIN_COVERAGE 0.98
/* Any constant serves where no frequency is known: cycles are then just time. */
#define NOMINAL_KHZ 1e6

struct interval {
	uint64_t from, to;
	uint64_t lead_ns, all_ns; /* covered by the first meter, and by all added up */
	double joules;
	bool doubtful;
	struct tally activity; /* TALLY_RUN, and TALLY_REQUESTED and TALLY_ACHIEVED by CPU */
};

static void open_interval(struct meter_group *group, uint64_t from)
{
	*APPEND(group->pending, group->pending_count) =
		(struct interval){ .from = from, .to = FOREVER };
}

static struct meter_group *group_for(struct attribution *attribution, int package)
{
	struct meter_group *group;

	for (size_t i = 0; i < attribution->group_count; i++)
		if (attribution->groups[i].package == package)
			return &attribution->groups[i];
	group = APPEND(attribution->groups, attribution->group_count);
	group->package = package;
	open_interval(group, attribution->catalog->schedule.origin);
	return group;
}

struct attribution *attribution_new(const struct catalog *catalog, struct slices *slices)
{
	struct attribution *attribution = xcalloc(1, sizeof(*attribution));

	*attribution = (struct attribution){ .catalog = catalog, .slices = slices };
	hash_for_each(counter, catalog->counters) {
		const struct pp_counter *about = &counter->about;
		struct meter_group *group;

		if (about->role != PP_ROLE_ENERGY || !(about->flags & PP_COUNTER_IN_TOTAL))
			continue;
		group = group_for(attribution,
				  about->flags & PP_COUNTER_PER_PACKAGE ? (int)about->package : -1);
		group->meters = array_grown(group->meters, group->meter_count,
					    sizeof(struct counter_info *));
		group->meters[group->meter_count++] = counter;
	}
	if (attribution->group_count)
		return attribution;
	free(attribution);
	return NULL;
}

void attribution_free(struct attribution *attribution)
{
	if (!attribution)
		return;
	for (size_t i = 0; i < attribution->group_count; i++) {
		struct meter_group *group = &attribution->groups[i];

		for (size_t k = 0; k < group->pending_count; k++)
			tally_release(&group->pending[k].activity);
		free(group->pending);
		free(group->meters);
	}
	free(attribution->groups);
	free(attribution->last_khz);
	free(attribution);
}

bool meter_group_sees(const struct meter_group *group, const struct catalog *catalog,
		      unsigned int cpu)
{
	return group->package < 0 ||
	       (cpu < catalog->cpu_end && catalog->cpus[cpu].package == group->package);
}

static uint64_t overlap(const struct attribution *attribution, const struct interval *interval,
			uint64_t from, uint64_t to)
{
	return schedule_measured_ns(&attribution->catalog->schedule, MAX(from, interval->from),
				    MIN(to, interval->to));
}

/* The last that begins before "time", or else the first. */
static struct interval *interval_before(const struct meter_group *group, uint64_t time)
{
	return last_at_most(group->pending, group->pending_count, sizeof(*group->pending), time - 1)
		       ?: group->pending;
}

/* The newest first. */
#define for_each_interval(interval, group, start, end)                       \
	for (struct interval * (interval) = interval_before(group, end) + 1; \
	     (interval) > (group)->pending && (--(interval))->to > (start);)

static void add_energy(struct attribution *attribution, struct meter_group *group, bool is_lead,
		       uint64_t from, uint64_t to, double joules)
{
	struct interval *open = &group->pending[group->pending_count - 1];

	for_each_interval(interval, group, from, to)
	{
		uint64_t ns = overlap(attribution, interval, from, to);

		interval->joules += joules * (double)ns / (double)(to - from);
		interval->all_ns += ns;
		interval->lead_ns += is_lead ? ns : 0;
	}
	if (is_lead && to > open->from && open->lead_ns >= SHORTEST_INTERVAL) {
		open->to = to;
		open_interval(group, to);
	}
}

void attribution_energy(struct attribution *attribution, const struct counter_info *meter,
			uint64_t from, uint64_t to, double joules)
{
	for (size_t i = 0; from < to && i < attribution->group_count; i++)
		for (size_t k = 0; k < attribution->groups[i].meter_count; k++)
			if (attribution->groups[i].meters[k] == meter)
				add_energy(attribution, &attribution->groups[i], k == 0, from, to,
					   joules);
}

static void add_activity(struct attribution *attribution, struct tally_key key, uint64_t from,
			 uint64_t to, double khz)
{
	for (size_t i = 0; i < attribution->group_count; i++) {
		struct meter_group *group = &attribution->groups[i];

		if (!meter_group_sees(group, attribution->catalog, key.cpu))
			continue;
		for_each_interval(interval, group, from, to)
		{
			uint64_t ns = overlap(attribution, interval, from, to);
			struct sums *sums = ns ? tally_at(&interval->activity, key) : NULL;

			if (sums) {
				sums->ns += ns;
				sums->value += khz * (double)ns;
			}
		}
	}
}

void attribution_run(struct attribution *attribution, unsigned int cpu, const struct thread *thread,
		     uint64_t from, uint64_t to)
{
	add_activity(attribution, tally_key(TALLY_RUN, cpu, 0, thread), from, to, 0);
}

void attribution_frequency(struct attribution *attribution, unsigned int cpu, uint64_t from,
			   uint64_t to, double khz, bool achieved)
{
	/* A mean over the whole run would reach only the last intervals, and skew them. */
	if (achieved && to - from > LONGEST_MEAN)
		return;
	add_activity(attribution,
		     tally_key(achieved ? TALLY_ACHIEVED : TALLY_REQUESTED, cpu, 0, NULL), from, to,
		     khz);
}

void attribution_doubt(struct attribution *attribution, uint64_t from, uint64_t to)
{
	for (size_t i = 0; i < attribution->group_count; i++)
		for_each_interval(interval, &attribution->groups[i], from, to) interval->doubtful |=
			overlap(attribution, interval, from, to) > NS_PER_MS;
}

static double khz_in(struct attribution *attribution, const struct interval *interval,
		     unsigned int cpu)
{
	struct sums sums = tally_get(&interval->activity, tally_key(TALLY_ACHIEVED, cpu, 0, NULL));

	while (attribution->cpu_end <= cpu)
		*APPEND(attribution->last_khz, attribution->cpu_end) = NOMINAL_KHZ;
	if (!sums.ns)
		sums = tally_get(&interval->activity, tally_key(TALLY_REQUESTED, cpu, 0, NULL));
	if (sums.ns)
		attribution->last_khz[cpu] = sums.value / (double)sums.ns;
	return attribution->last_khz[cpu];
}

/* The columns whose threads did not run in an interval. */
struct vacancies {
	int columns[FIT_COLUMNS], count;
};

/* Notes each other column with its thread, as the count. */
static void find_vacancies(struct vacancies *vacancies, const struct meter_group *group,
			   uint32_t index, struct tally *threads)
{
	for (int i = FIT_FIRST_TASK; i < FIT_COLUMNS; i++) {
		struct tally_key key = tally_key(TALLY_CYCLES, 0, index, group->columns[i]);

		if (tally_get(threads, key).ns)
			tally_at(threads, key)->count = i;
		else
			vacancies->columns[vacancies->count++] = i;
	}
}

/* A thread's own column. One that earns a column takes the least used that is idle just now. */
static int column_for(struct meter_group *group, struct vacancies *vacancies,
		      const struct tally_entry *entry, uint64_t interval_ns)
{
	int *least = vacancies->columns, *end = least + vacancies->count, column;

	if (entry->sums.count)
		return (int)entry->sums.count;
	if (!vacancies->count || (double)entry->sums.ns < COLUMN_SHARE * (double)interval_ns)
		return FIT_REST;
	for (int *other = least; other < end; other++)
		if (group->fit.totals[*other] < group->fit.totals[*least])
			least = other;
	column = *least;
	memmove(least, least + 1, (end - least - 1) * sizeof(*least));
	vacancies->count--;
	fit_retire(&group->fit, column);
	group->columns[column] = entry->key.subject;
	return column;
}

static void take_in(struct attribution *attribution, struct meter_group *group,
		    struct interval *interval)
{
	const struct schedule *schedule = &attribution->catalog->schedule;
	uint64_t ns = overlap(attribution, interval, 0, FOREVER);
	double coverage =
		ns ? (double)interval->all_ns / (double)group->meter_count / (double)ns : 0;
	double columns[FIT_COLUMNS] = { [FIT_BASELINE] = to_seconds(ns) };
	bool usable = !interval->doubtful && coverage >= MIN_COVERAGE && ns >= SHORTEST_INTERVAL &&
		      (!schedule->data_limit || interval->to <= schedule->data_limit);
	uint32_t index = group - attribution->groups;
	struct vacancies vacancies = { 0 };
	struct tally threads = { 0 };

	hash_for_each(entry, interval->activity.entries) {
		struct sums *sums;

		if (entry->key.kind != TALLY_RUN)
			continue;
		sums = tally_at(&threads, tally_key(TALLY_CYCLES, 0, index, entry->key.subject));
		sums->ns += entry->sums.ns;
		sums->value += to_seconds(entry->sums.ns) *
			       khz_in(attribution, interval, entry->key.cpu) * 1e3;
	}
	find_vacancies(&vacancies, group, index, &threads);
	hash_for_each(entry, threads.entries) {
		/* Work done while the meter was not read has no joules to claim. */
		double cycles = entry->sums.value * (double)interval->lead_ns / (double)MAX(ns, 1);

		for_each_piece(piece, attribution->slices, interval->from,
			       interval->to) tally_at(piece.tally, entry->key)
			->value += cycles * (double)(piece.to - piece.from) / (double)MAX(ns, 1);
		if (usable)
			columns[column_for(group, &vacancies, entry, ns)] += entry->sums.value;
	}
	if (usable)
		fit_add(&group->fit, columns, interval->joules / coverage);
	tally_release(&threads);
	tally_release(&interval->activity);
}

void attribution_settle(struct attribution *attribution, uint64_t watermark)
{
	uint64_t horizon = attribution->catalog->schedule.horizon;
	bool is_last = watermark >= horizon;

	for (size_t i = 0; i < attribution->group_count; i++) {
		struct meter_group *group = &attribution->groups[i];
		struct interval *open = &group->pending[group->pending_count - 1];
		size_t done = 0;

		if (is_last && open->lead_ns) {
			open->to = MAX(horizon, open->from);
			open_interval(group, open->to);
		}
		for (; done + 1 < group->pending_count &&
		       (is_last || group->pending[done].to <= watermark);
		     done++)
			take_in(attribution, group, &group->pending[done]);
		group->pending_count -= done;
		memmove(group->pending, group->pending + done,
			group->pending_count * sizeof(*group->pending));
	}
}

void attribution_forget(struct attribution *attribution, uint64_t time, uint64_t watermark)
{
	for (size_t i = 0; i < attribution->group_count; i++) {
		struct meter_group *group = &attribution->groups[i];
		struct interval *open = &group->pending[group->pending_count - 1];

		if (open->from < time) {
			open->to = watermark;
			open_interval(group, watermark);
		}
	}
}

void attribution_list_threads(const struct attribution *attribution, struct tally *threads)
{
	for (size_t i = 0; i < attribution->group_count; i++) {
		const struct meter_group *group = &attribution->groups[i];

		for (int k = FIT_FIRST_TASK; k < FIT_COLUMNS; k++)
			tally_at(threads, tally_key(TALLY_RUN, 0, 0, group->columns[k]));
		for (size_t k = 0; k < group->pending_count; k++)
			tally_add(threads, &group->pending[k].activity);
	}
}
