// SPDX-License-Identifier: GPL-2.0-only
#include "collect/counters.h"

#define LONGEST_PERIOD (30 * NS_PER_S)
#define SHORTEST_PERIOD (10 * NS_PER_MS)
/* A sensor that updates late may add this much time's worth at once. */
#define SENSOR_LAG_S 0.25
/* A reading this near to an edge counts as made at it, so that totals are exact differences. */
#define EDGE_TOLERANCE (2 * NS_PER_MS)

int counters_add(struct counters *counters, const struct pp_counter *about, const char *source)
{
	char *key = xasprintf("%d %u %u %u %s", about->role, about->cpu, about->package,
			      about->index, about->name);
	struct counter *counter;

	HASH_FIND_STR(counters->by_key, key, counter);
	if (counter) {
		free(key);
		return -1;
	}
	counter = xcalloc(1, sizeof(*counter));
	*counter = (struct counter){
		.about = *about, .source = source, .id = (int)counters->count, .key = key
	};
	counter->about.name = xstrdup(about->name);
	counter->about.unit = xstrdup(about->unit);
	counter->about.parent = xstrdup(about->parent);
	counter->about.scale = about->scale ?: 1;
	counter->about.flags &= ~PP_COUNTER_IN_TOTAL;
	/* A typical rate is far below the impossible one. */
	counter->top_rate = about->max_rate / 20;
	HASH_ADD_KEYPTR(hh, counters->by_key, key, strlen(key), counter);
	counters->read_order = array_grown(counters->read_order, counters->count, sizeof(int));
	counters->all = array_grown(counters->all, counters->count, sizeof(struct counter *));
	counters->all[counters->count++] = counter;
	return counter->id;
}

void counters_truncate(struct counters *counters, size_t count)
{
	while (counters->count > count && counters->by_key) {
		struct counter *counter = counters->all[--counters->count];

		HASH_DEL(counters->by_key, counter);
		free((char *)counter->about.name);
		free((char *)counter->about.unit);
		free((char *)counter->about.parent);
		free(counter->key);
		free(counter);
	}
}

void counters_release(struct counters *counters)
{
	counters_truncate(counters, 0);
	free(counters->all);
	free(counters->read_order);
}

bool counters_have(const struct counters *counters, enum pp_role role)
{
	hash_for_each(counter, counters->by_key)
		if (counter->about.role == role)
			return true;
	return false;
}

void counters_describe(const struct counters *counters, struct recorder *recorder)
{
	hash_for_each(counter, counters->by_key) {
		const struct pp_counter *about = &counter->about;

		recorder_emit(recorder,
			      &(struct pp_record){
				      .kind = PP_RECORD_COUNTER,
				      .cpu = about->cpu,
				      .counter = { .id = counter->id,
						   .role = about->role,
						   .flags = about->flags,
						   .scale_bits = double_to_bits(about->scale),
						   .index = about->index,
						   .coverage = about->coverage,
						   .package = about->package },
				      .name = about->name,
				      .subject = counter->source,
				      .unit = about->unit,
				      .parent = about->parent });
	}
}

static double range_of(const struct counter *counter)
{
	return (double)counter->about.wrap * counter->about.scale;
}

uint64_t counters_safe_period(const struct counters *counters)
{
	double seconds = to_seconds(LONGEST_PERIOD);

	hash_for_each(counter, counters->by_key)
		if (counter->about.wrap && counter->about.max_rate > 0)
			seconds = MIN(seconds, range_of(counter) / counter->about.max_rate / 2);
	return MAX((uint64_t)(seconds * NS_PER_S), SHORTEST_PERIOD);
}

void counters_update(struct counters *counters, int id, struct reading reading)
{
	struct counter *counter;

	if (id < 0 || (size_t)id >= counters->count)
		return;
	counter = counters->all[id];
	counter->fresh = reading;
	if (!counter->read)
		counters->read_order[counters->read_count++] = id;
	counter->read = true;
}

static void open_gap(struct counter *counter, struct recorder *recorder, enum pp_counter_gap reason)
{
	/* One record per stretch: a sensor that is gone for a day is not news every 100 ms. */
	if (!counter->in_gap)
		recorder_emit(recorder, &(struct pp_record){ .kind = PP_RECORD_COUNTER_GAP,
							     .start = counter->last.time,
							     .time = now_ns(),
							     .counter_gap = { .id = counter->id,
									      .reason = reason } });
	counter->in_gap = true;
}

/* Gives the increase since the last reading, or returns why there can be none. */
static int increase_of(struct counter *counter, uint64_t *increase)
{
	const struct pp_counter *about = &counter->about;
	double seconds = to_seconds(counter->fresh.time - counter->last.time), rate;

	*increase = counter->fresh.raw - counter->last.raw;
	if (counter->fresh.raw < counter->last.raw) {
		if (!about->wrap)
			return PP_GAP_IMPLAUSIBLE;
		*increase += about->wrap;
	}
	rate = (double)*increase * about->scale / MAX(seconds, SENSOR_LAG_S);
	if (about->max_rate > 0 && rate > about->max_rate)
		return PP_GAP_IMPLAUSIBLE;
	if (about->wrap && 2 * counter->top_rate * seconds > range_of(counter))
		return PP_GAP_LATE;
	counter->top_rate = MAX(counter->top_rate, rate);
	return -1;
}

static bool is_out_of_range(const struct counter *counter)
{
	const struct pp_counter *about = &counter->about;

	if (about->flags & PP_COUNTER_LEVEL)
		return about->max_rate > 0 && __builtin_fabs((double)(int64_t)counter->fresh.raw *
							     about->scale) > about->max_rate;
	return about->wrap && counter->fresh.raw >= about->wrap;
}

static void commit_one(struct counter *counter, struct recorder *recorder)
{
	struct pp_record record = { .kind = PP_RECORD_SAMPLE,
				    .start = counter->last.time,
				    .time = counter->fresh.time,
				    .sample.id = counter->id };
	int gap = -1;

	if (!counter->fresh.time || is_out_of_range(counter)) {
		open_gap(counter, recorder,
			 counter->fresh.time ? PP_GAP_IMPLAUSIBLE : PP_GAP_READ_FAILED);
		counter->last.time = 0;
		return;
	}
	if (counter->about.flags & PP_COUNTER_LEVEL)
		record.sample.value = zigzag((int64_t)counter->fresh.raw);
	else if (counter->last.time)
		gap = increase_of(counter, &record.sample.value);

	if (gap >= 0) {
		open_gap(counter, recorder, gap);
	} else if (counter->last.time || (counter->about.flags & PP_COUNTER_LEVEL)) {
		recorder_emit(recorder, &record);
		counter->in_gap = false;
	}
	counter->last = counter->fresh;
}

static bool counts_time(const struct counter *counter)
{
	return counter->about.role >= PP_ROLE_IDLE_TIME && counter->about.role <= PP_ROLE_THROTTLED;
}

void counters_commit(struct counters *counters, struct recorder *recorder, uint64_t edge)
{
	for (size_t i = 0; i < counters->read_count; i++) {
		struct counter *counter = counters->all[counters->read_order[i]];
		uint64_t time = counter->fresh.time;

		/* Seconds against a moved time could pass 100%, so those keep their own. */
		if (edge && time && !counts_time(counter) && counter->last.time <= edge &&
		    MAX(time, edge) - MIN(time, edge) < EDGE_TOLERANCE)
			counter->fresh.time = edge;
		commit_one(counter, recorder);
		counter->read = false;
	}
	counters->read_count = 0;
}

void counters_restart(struct counters *counters)
{
	hash_for_each(counter, counters->by_key) {
		counter->last.time = 0;
		counter->read = false;
	}
	counters->read_count = 0;
}

void counters_break(struct counters *counters, struct recorder *recorder,
		    enum pp_counter_gap reason)
{
	hash_for_each(counter, counters->by_key)
		open_gap(counter, recorder, reason);
	counters_restart(counters);
}
