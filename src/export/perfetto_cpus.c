// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns each CPU's spans back into the kernel's events, from which Perfetto draws its own tracks.
 * It shows idle states only beside a frequency and by number, so they are slices as well.
 */
#include "export/perfetto.h"

struct lane {
	struct bundle bundle;
	uint64_t idle_track, wakeup_track;
	uint64_t until; /* how far "kind" reaches, or 0 */
	enum tally_kind kind;
	uint64_t sleep_start;
	struct task running;
	uint64_t run_start, run_until;
	uint64_t khz;
	struct message state_names[PP_MAX_IDLE_STATES];
};

static const struct task nobody;

static struct lane *lane_of(struct trace *trace, unsigned int cpu)
{
	while (trace->lane_count <= cpu) {
		struct lane *lane = APPEND(trace->lanes, trace->lane_count);

		lane->bundle.cpu = trace->lane_count - 1;
	}
	return &trace->lanes[cpu];
}

static uint64_t idle_track(struct trace *trace, struct lane *lane)
{
	AUTO_FREE char *name =
		lane->idle_track ? NULL : xasprintf(PERFETTO_IDLE_TRACK, lane->bundle.cpu);

	return track_once(trace, &lane->idle_track,
			  track_once(trace, &trace->idle_group, 0, "Idle states"), name);
}

static void end_run(struct trace *trace, struct lane *lane)
{
	if (lane->running.name)
		bundle_add_switch(trace, &lane->bundle, lane->run_until, lane->running, nobody);
	lane->running = nobody;
}

static void add_run(struct trace *trace, struct lane *lane, const struct pp_record *run,
		    struct piece piece)
{
	if (lane->run_until != piece.from)
		end_run(trace, lane);
	if (!lane->running.name || lane->run_start != run->start) {
		struct task next = task_of(
			trace, tasks_thread_at(&trace->catalog->tasks, run->run.tid, run->start),
			run->cpu, piece.from);

		if ((run->run.flags & PP_SPAN_WOKEN) && run->start == piece.from)
			bundle_add_wakeup(trace, &lane->bundle, piece.from, next);
		bundle_add_switch(trace, &lane->bundle, piece.from, lane->running, next);
		lane->running = next;
	}
	lane->running.exits = (run->run.flags & PP_SPAN_EXITED) && piece.to == run->time;
	lane->run_start = run->start;
	lane->run_until = piece.to;
}

/* Ends what the CPU was doing, and tells of any time from there to "next" that is not known. */
static void leave(struct trace *trace, struct lane *lane, uint64_t next)
{
	end_run(trace, lane);
	if (lane->kind == TALLY_IDLE && lane->until < trace->job->end)
		bundle_add_power(trace, &lane->bundle, PERFETTO_EVENT_CPU_IDLE, lane->until,
				 PERFETTO_IDLE_EXIT);
	if (lane->kind != TALLY_BUSY) {
		event_open(trace, lane->idle_track, PERFETTO_TYPE_SLICE_END, lane->until);
		packet_close(trace);
	}
	if (lane->until < next)
		track_slices(trace, idle_track(trace, lane), PERFETTO_NOT_RECORDED_SLICE,
			     lane->until, next);
}

static void begin_sleep(struct trace *trace, struct lane *lane, const struct pp_record *sleep,
			uint64_t from)
{
	unsigned int state = MIN(sleep->sleep.state, PP_MAX_IDLE_STATES - 1);
	struct message *name = &lane->state_names[state];
	/* One that was under way begins a moment early, so that nobody counts it as an entry. */
	bool under_way = sleep->start < from && lane->until < from;
	char buffer[16];

	if (!name->size)
		put_text(name, PERFETTO_TRACK_EVENT_NAME,
			 trace->has_sleeps
				 ? catalog_state_name(trace->catalog, sleep->cpu, state, buffer)
				 : "(idle)");
	bundle_add_power(trace, &lane->bundle, PERFETTO_EVENT_CPU_IDLE, from - under_way, state);
	put_encoded(event_open(trace, idle_track(trace, lane), PERFETTO_TYPE_SLICE_BEGIN, from),
		    name->bytes, name->size);
	packet_close(trace);
	lane->sleep_start = sleep->start;
}

static void enter(struct trace *trace, struct lane *lane, enum tally_kind kind,
		  const struct pp_record *record, uint64_t from)
{
	if (kind == TALLY_IDLE) {
		begin_sleep(trace, lane, record, from);
	} else if (kind == TALLY_OFFLINE) {
		put_text(
			event_open(trace, idle_track(trace, lane), PERFETTO_TYPE_SLICE_BEGIN, from),
			PERFETTO_TRACK_EVENT_NAME, PERFETTO_OFFLINE_SLICE);
		packet_close(trace);
	} else if (lane->kind != TALLY_IDLE || lane->until != from) {
		/* Nothing else would say that it is known to be busy. */
		bundle_add_power(trace, &lane->bundle, PERFETTO_EVENT_CPU_IDLE, from,
				 PERFETTO_IDLE_EXIT);
	}
}

void lanes_add_time(struct trace *trace, enum tally_kind kind, const struct pp_record *record,
		    struct piece piece)
{
	struct lane *lane = lane_of(trace, record->cpu);

	if (kind == TALLY_RUN) {
		add_run(trace, lane, record, piece);
		return;
	}
	if (kind != lane->kind || piece.from != lane->until ||
	    (kind == TALLY_IDLE && record->start != lane->sleep_start)) {
		leave(trace, lane, piece.from);
		enter(trace, lane, kind, record, piece.from);
	}
	lane->kind = kind;
	lane->until = piece.to;
}

/* These records are out of step with the spans, so each has a bundle to itself. */
static void add_apart(struct trace *trace, const struct pp_record *record, uint64_t time)
{
	struct bundle bundle = { .cpu = record->cpu };

	if (record->kind == PP_RECORD_FREQUENCY)
		bundle_add_power(trace, &bundle, PERFETTO_EVENT_CPU_FREQUENCY, time,
				 record->frequency.khz);
	else
		bundle_add_wakeup(
			trace, &bundle, time,
			task_of(trace,
				tasks_thread_at(&trace->catalog->tasks, record->wake.tid, time),
				record->cpu, time));
	bundle_write(trace, &bundle);
	free(bundle.events.bytes);
}

void lanes_add_record(struct trace *trace, const struct pp_record *record)
{
	bool is_instant = record->start == record->time;
	struct lane *lane = lane_of(trace, record->cpu);
	struct piece part;

	if (!is_instant && record->kind != PP_RECORD_FREQUENCY)
		return;
	part = measured_part(trace, record->start, record->time + is_instant);
	if (part.from >= part.to)
		return;
	if (record->kind == PP_RECORD_FREQUENCY && record->frequency.khz != lane->khz) {
		lane->khz = record->frequency.khz;
		add_apart(trace, record, part.from);
	} else if (record->kind == PP_RECORD_WAKE && record->wake.tid) {
		add_apart(trace, record, record->time);
	} else if (record->kind == PP_RECORD_SLEEP && record->time >= lane->until) {
		/* It was shorter than the clock could show, and still counts. */
		lanes_add_time(trace, TALLY_IDLE, record,
			       (struct piece){ record->time, record->time, NULL });
	}
}

static void annotate_if_any(struct message *fields, const char *name, uint64_t number)
{
	if (number)
		annotate_number(fields, name, number);
}

/* From these an import arrives at the same verdict. */
static void encode_evidence(const struct catalog *catalog, struct message *fields,
			    const struct evidence *evidence)
{
	annotate_if_any(fields, "entry", evidence->entry);
	annotate_if_any(fields, "origin", evidence->origin);
	annotate_if_any(fields, "remote", !!evidence->remote);
	annotate_if_any(fields, "irq", evidence->irq);
	annotate_if_any(fields, "tid", task_id(evidence->thread));
	annotate_if_any(fields, "profiler", thread_in_profiler(evidence->thread));
	annotate_text(fields, "work", catalog_symbol(catalog, evidence->work));
	if (evidence->entry == PP_ENTRY_IRQ)
		annotate_text(fields, "irq_name", catalog_irq(catalog, evidence->irq));
	if (evidence->origin == PP_ORIGIN_IRQ)
		annotate_text(fields, "origin_irq_name", catalog_irq(catalog, evidence->origin_id));
	if (evidence->origin == PP_ORIGIN_TIMER)
		annotate_text(fields, "timer", catalog_symbol(catalog, evidence->origin_id));
	else
		annotate_if_any(fields, "origin_id",
				evidence->origin_id ?: task_id(evidence->waker));
}

static void encode_cause(struct trace *trace, struct message *fields, const struct cause *cause,
			 const struct pp_record *sleep)
{
	struct cause known = export_cause(trace->job, cause);
	struct verdict verdict;

	cause_judge(&known, trace->catalog, &verdict);
	put_text(fields, PERFETTO_TRACK_EVENT_CATEGORIES, verdict.kind);
	put_text(fields, PERFETTO_TRACK_EVENT_NAME, verdict.cause);
	annotate_text(fields, "thread", thread_name(verdict.thread));
	encode_evidence(trace->catalog, fields, &known.key);
	task_of(trace, known.key.thread, sleep->cpu, sleep->time);
	task_of(trace, known.key.waker, sleep->cpu, sleep->time);
}

void lanes_add_wakeup(struct trace *trace, const struct pp_record *sleep, const struct cause *cause)
{
	struct message *fields = encoded_for(trace, cause);
	struct lane *lane = lane_of(trace, sleep->cpu);

	if (!fields->size)
		encode_cause(trace, fields, cause, sleep);
	if (!lane->wakeup_track) {
		AUTO_FREE char *name = xasprintf(PERFETTO_WAKEUPS_TRACK, sleep->cpu);

		lane->wakeup_track = track_new(
			trace, track_once(trace, &trace->wakeup_group, 0, "Wake-ups"), name, NULL);
	}
	put_encoded(event_open(trace, lane->wakeup_track, PERFETTO_TYPE_INSTANT, sleep->time),
		    fields->bytes, fields->size);
	packet_close(trace);
}

void lanes_flush(struct trace *trace)
{
	for (unsigned int cpu = 0; cpu < trace->lane_count; cpu++)
		bundle_write(trace, &trace->lanes[cpu].bundle);
}

void lanes_finish(struct trace *trace)
{
	for (unsigned int cpu = 0; cpu < trace->lane_count; cpu++) {
		struct lane *lane = &trace->lanes[cpu];

		if (lane->until)
			leave(trace, lane, trace->job->end);
		bundle_write(trace, &lane->bundle);
		free(lane->bundle.events.bytes);
		for (size_t i = 0; i < PP_MAX_IDLE_STATES; i++)
			free(lane->state_names[i].bytes);
	}
	free(trace->lanes);
}
