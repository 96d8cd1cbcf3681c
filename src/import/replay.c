// SPDX-License-Identifier: GPL-2.0-only
#include "import/replay.h"

#include "import/perf_code.h"

/* A watermark costs a few records for each CPU, and a chunk. */
#define EVENTS_PER_CPU_AND_WATERMARK 512
/* So that a step of a sum fits in a record. */
#define MAX_STEPS 1e18

void replay_emit(struct replay *replay, struct pp_record record)
{
	record.time = record.time ?: replay->begin;
	record.start = record.start ?: record.time;
	replay->sink->record(replay->sink, &record);
}

static void take_reading(struct replay *replay, const struct event *event, uint64_t time)
{
	struct meter *meter = &replay->draft->meters[event->tid];
	double value = double_from_bits(event->value), amount = value;
	struct pp_record record = { PP_RECORD_SAMPLE, meter->about.cpu, meter->time, time,
				    .sample.id = event->tid };
	bool is_level = meter->reading == READING_LEVEL;

	/* A sum's step in no time is left for the next reading. */
	if (meter->reading == READING_SUM && time == meter->time)
		return;
	if (meter->reading == READING_SUM)
		amount = value - meter->value;
	else if (meter->reading == READING_STEP)
		amount = meter->value * to_seconds(time - meter->time);
	amount /= meter->about.scale;
	if (fabs(amount) < MAX_STEPS && (is_level || (meter->time && amount >= 0))) {
		record.sample.value =
			is_level ? zigzag(llround(amount)) : (uint64_t)llround(amount);
		if (time > meter->time)
			replay_emit(replay, record);
	} else if (meter->time && !isnan(value)) {
		replay_emit(replay, (struct pp_record){
					    PP_RECORD_COUNTER_GAP, .time = time,
					    .counter_gap = { event->tid, PP_GAP_IMPLAUSIBLE } });
	}
	meter->time = isnan(value) ? 0 : time;
	meter->value = value;
}

static void take_edge(struct replay *replay, const struct event *event, uint64_t time)
{
	if (time >= replay->begin && time <= replay->end)
		replay_emit(replay, (struct pp_record){
					    PP_RECORD_EDGE, .time = time, .edge.type = event->a,
					    .name = texts_get(&replay->draft->texts, event->b) });
}

static void set_watermark(struct replay *replay, uint64_t time)
{
	/* Meters and samples may go on after the last tracepoint. */
	if (time < replay->traced_until)
		replay->sink->watermark(replay->sink, cpus_checkpoint(replay, time));
	else if (replay->traced_until <= replay->begin)
		replay->sink->watermark(replay->sink, time);
	replay->watermark = time;
	replay->events_left = (uint64_t)EVENTS_PER_CPU_AND_WATERMARK * (replay->draft->cpu_end + 1);
}

static void take(void *context, const struct event *event)
{
	struct replay *replay = context;
	uint64_t time = event->time + replay->shift;

	if (replay->events_left)
		replay->events_left--;
	else if (time > replay->watermark + NS_PER_S && time < replay->end)
		set_watermark(replay, time - 1);

	if (event->kind < EVENT_EDGE)
		cpus_take(replay, event, time);
	else if (event->kind == EVENT_EDGE)
		take_edge(replay, event, time);
	else if (event->kind == EVENT_READING)
		take_reading(replay, event, time);
	else if (event->kind <= EVENT_NAME)
		threads_take(replay, event, MAX(time, replay->begin));
	else
		perf_code_take(replay, event, time);
}

static void find_bounds(struct replay *replay)
{
	const struct draft *draft = replay->draft;
	uint64_t last_traced = 0;

	for (unsigned int cpu = 0; cpu < draft->cpu_end; cpu++)
		last_traced = MAX(last_traced, draft->cpus[cpu].last);
	replay->shift = !draft->first;
	replay->begin = (draft->end ? draft->begin : draft->first) + replay->shift;
	/* A run leaves out its last instant, and the last event counts. */
	replay->end = (draft->end ?: draft->last + 1) + replay->shift;
	replay->traced_until = draft->end ? replay->end : last_traced + 1 + replay->shift;
	replay->watermark = replay->begin;
}

void replay_run(struct draft *draft, const char *format, struct record_sink *sink)
{
	struct replay replay = { .draft = draft, .sink = sink };

	find_bounds(&replay);
	describe_run(&replay, format);
	replay_emit(&replay, (struct pp_record){ PP_RECORD_EDGE, .edge.type = PP_EDGE_RESUME });
	if (draft->lost)
		replay_emit(&replay,
			    (struct pp_record){ PP_RECORD_LOST, .lost.count = draft->lost });
	cpus_begin(&replay);
	sorter_drain(&draft->sorter, take, &replay);
	cpus_end(&replay, replay.traced_until);
	describe_oddities(&replay);
	replay_emit(&replay, (struct pp_record){ PP_RECORD_EDGE, .time = replay.end,
						 .edge.type = PP_EDGE_STOP });
	replay_emit(&replay, (struct pp_record){ PP_RECORD_END, .time = replay.end });
	sink->watermark(sink, replay.end);
}
