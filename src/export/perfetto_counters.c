// SPDX-License-Identifier: GPL-2.0-only
/* Counters as steps: each value is the mean until the next, so that their area is the total. */
#include "export/perfetto.h"

/* Less than this at either end of a run is the moment that reading takes. */
#define SHORTEST_GAP (5 * NS_PER_MS)

struct gauge {
	const void *key;
	const struct counter_info *counter; /* the first, if several make it up */
	uint64_t track, gap_track;
	uint64_t from, to; /* the step that is being added up */
	double sum, weight;
	double level;
	uint64_t level_time;
	double shown;
	uint64_t shown_until;
	UT_hash_handle hh;
};

/* By role: what follows the CPU and the name in a track's, and its unit in those of the sums. */
static const struct style {
	const char *suffix, *unit;
	double factor;
	bool is_nameless;
	bool comes_late; /* a sleep's time is counted only when it ends */
} styles[] = {
	[PP_ROLE_PLAIN] = { "", NULL, 1 },
	[PP_ROLE_ENERGY] = { "", "W", 1 },
	[PP_ROLE_TEMPERATURE] = { "", "°C", 1 },
	[PP_ROLE_IDLE_TIME] = { " requested", "%", 100, .comes_late = true },
	[PP_ROLE_ANY_IDLE_TIME] = { "idle", "%", 100, .is_nameless = true },
	[PP_ROLE_CORE_STATE] = { " achieved", "%", 100, .comes_late = true },
	[PP_ROLE_PACKAGE_STATE] = { " achieved", "%", 100 },
	[PP_ROLE_FREQUENCY_TIME] = { "requested frequency", "MHz", 1e-3, .is_nameless = true },
	[PP_ROLE_CYCLES] = { "frequency while busy", "MHz", 1e-6, .is_nameless = true },
	[PP_ROLE_THROTTLED] = { " throttled", "%", 100 },
};

static char *track_name(const struct trace *trace, const struct pp_counter *about)
{
	const struct style *style = &styles[about->role];
	const char *name = style->is_nameless ? "" : about->name;
	char buffer[16];

	if (about->role == PP_ROLE_ENERGY)
		return xstrdup(name);
	if (about->role == PP_ROLE_IDLE_TIME)
		name = catalog_state_name(trace->catalog, about->cpu,
					  about->index % PP_MAX_IDLE_STATES, buffer);
	if (about->flags & PP_COUNTER_PER_CPU)
		return xasprintf("CPU %u %s%s", about->cpu, name, style->suffix);
	if (about->flags & PP_COUNTER_PER_PACKAGE)
		return xasprintf("package %u %s%s", about->package, name, style->suffix);
	return xasprintf("%s%s", name, style->suffix);
}

static uint64_t group_of(struct trace *trace, const struct gauge *gauge)
{
	if (gauge->counter->about.role == PP_ROLE_ENERGY)
		return track_once(trace, &trace->power_group, 0, "Power");
	return track_once(trace, &trace->counter_group, 0, "Counters");
}

static void write_value(struct trace *trace, struct gauge *gauge, uint64_t time)
{
	const struct pp_counter *about = &gauge->counter->about;

	if (!gauge->track) {
		AUTO_FREE char *name = track_name(trace, about);
		AUTO_FREE char *own_unit = xasprintf("%s%s", about->unit ?: "count",
						     about->flags & PP_COUNTER_LEVEL ? "" : "/s");

		gauge->track = track_new(trace, group_of(trace, gauge), name,
					 styles[about->role].unit ?: own_unit);
	}
	put_double(event_open(trace, gauge->track, PERFETTO_TYPE_COUNTER, time),
		   PERFETTO_TRACK_EVENT_DOUBLE_COUNTER_VALUE, gauge->shown);
	packet_close(trace);
}

/* A counter track holds its last value and cannot be unknown, so a second track says where. */
static void write_gap(struct trace *trace, struct gauge *gauge, uint64_t to)
{
	uint64_t from = MAX(gauge->shown_until, trace->job->begin);

	if (gauge->counter->about.role != PP_ROLE_ENERGY ||
	    schedule_measured_ns(&trace->catalog->schedule, from, to) < SHORTEST_GAP)
		return;
	if (!gauge->gap_track) {
		AUTO_FREE char *name =
			xasprintf("%s" PERFETTO_NOT_READ_SUFFIX, gauge->counter->about.name);

		gauge->gap_track = track_new(trace, group_of(trace, gauge), name, NULL);
	}
	track_slices(trace, gauge->gap_track, "not read", from, to);
}

static void write_step(struct trace *trace, struct gauge *gauge)
{
	const struct style *style = &styles[gauge->counter->about.role];
	double mean = style->factor * ratio(gauge->sum, gauge->weight);

	for_each_measured(part, trace, gauge->from, isfinite(mean) ? gauge->to : 0)
	{
		if (gauge->shown_until && gauge->shown_until < part.from)
			write_value(trace, gauge, gauge->shown_until);
		if (gauge->shown_until < part.from)
			write_gap(trace, gauge, part.from);
		gauge->shown = streq(style->unit, "%") ? fmin(mean, 100) : mean;
		gauge->shown_until = part.to;
		write_value(trace, gauge, part.from);
	}
	gauge->from = gauge->to = 0;
	gauge->sum = gauge->weight = 0;
}

static struct gauge *gauge_of(struct trace *trace, const struct counter_info *counter)
{
	const struct pp_counter *about = &counter->about;
	/* A CPU's times at all frequencies make one mean. */
	const void *key =
		about->role == PP_ROLE_FREQUENCY_TIME && about->cpu < trace->catalog->cpu_end
			? (const void *)&trace->catalog->cpus[about->cpu]
			: counter;
	struct gauge *gauge;

	hash_find(trace->gauges, &key, gauge);
	if (!gauge) {
		gauge = xcalloc(1, sizeof(*gauge));
		gauge->key = key;
		gauge->counter = counter;
		hash_add(trace->gauges, gauge);
	}
	return gauge;
}

/* The increase over the sample's time, or a level's integral by the trapezoid rule. */
static double amount_of(struct gauge *gauge, const struct pp_counter *about,
			const struct pp_record *sample)
{
	double level = (double)unzigzag(sample->sample.value) * about->scale;
	double before = gauge->level_time == sample->start ? gauge->level : level;

	if (!(about->flags & PP_COUNTER_LEVEL))
		return (double)sample->sample.value * about->scale;
	gauge->level = level;
	gauge->level_time = sample->time;
	return (before + level) / 2 * to_seconds(sample->time - sample->start);
}

void gauges_add_sample(struct trace *trace, const struct pp_record *sample)
{
	const struct counter_info *counter = catalog_counter(trace->catalog, sample->sample.id);
	const struct pp_counter *about = counter ? &counter->about : NULL;
	double amount, weight = to_seconds(sample->time - sample->start);
	struct gauge *gauge;

	if (!about || about->role >= ARRAY_SIZE(styles) || counter_is_stuck(counter) ||
	    (!styles[about->role].suffix && about->role != PP_ROLE_UNHALTED_TIME))
		return;
	trace->unhalted = trace->unhalted ?: xcalloc(PP_MAX_CPUS, sizeof(*trace->unhalted));
	if (about->role == PP_ROLE_UNHALTED_TIME) {
		trace->unhalted[about->cpu] = (double)sample->sample.value * about->scale;
		return;
	}
	gauge = gauge_of(trace, counter);
	amount = amount_of(gauge, about, sample);
	if (sample->time != gauge->to &&
	    !(styles[about->role].comes_late && gauge->sum == 0 && sample->start == gauge->to))
		write_step(trace, gauge);
	if (about->role == PP_ROLE_CYCLES) {
		weight = trace->unhalted[about->cpu];
		trace->unhalted[about->cpu] = 0;
	} else if (about->role == PP_ROLE_FREQUENCY_TIME) {
		weight = amount;
		amount *= about->index;
	}
	gauge->from = gauge->from ?: sample->start;
	gauge->to = sample->time;
	gauge->sum += amount;
	gauge->weight += weight;
}

void gauges_finish(struct trace *trace)
{
	hash_for_each(gauge, trace->gauges) {
		write_step(trace, gauge);
		if (gauge->shown_until)
			write_value(trace, gauge, gauge->shown_until);
		write_gap(trace, gauge, trace->job->end);
	}
	hash_release(trace->gauges, free);
	free(trace->unhalted);
}
