// SPDX-License-Identifier: GPL-2.0-only
/* A Perfetto trace: first what the survey knows of the run, then its events as they are folded. */
#include "export/perfetto.h"

static struct trace *trace_of(struct fold_observer *observer)
{
	return container_of(observer, struct trace, observer);
}

static void put_clock(struct message *snapshot, enum perfetto_clock id, uint64_t time)
{
	size_t clock = open_nested(snapshot, PERFETTO_SNAPSHOT_CLOCKS);

	put_number(snapshot, PERFETTO_CLOCK_ID, id);
	put_number(snapshot, PERFETTO_CLOCK_TIMESTAMP, time);
	close_nested(snapshot, clock);
}

static void write_clocks(struct trace *trace)
{
	struct message *snapshot = packet_open(trace, PERFETTO_PACKET_CLOCK_SNAPSHOT, 0);
	uint64_t begin = trace->job->begin;

	put_clock(snapshot, PERFETTO_BOOTTIME, begin + trace->to_boottime);
	put_clock(snapshot, PERFETTO_MONOTONIC, begin);
	if (trace->catalog->realtime_offset)
		put_clock(snapshot, PERFETTO_REALTIME, begin + trace->catalog->realtime_offset);
	put_number(snapshot, PERFETTO_SNAPSHOT_PRIMARY_CLOCK, PERFETTO_BOOTTIME);
	packet_close(trace);
}

static void write_system(struct trace *trace)
{
	const char *release = catalog_info(trace->catalog, "kernel");
	struct message *system = packet_open(trace, PERFETTO_PACKET_SYSTEM_INFO, 0);

	if (release) {
		size_t names = open_nested(system, PERFETTO_SYSTEM_UTSNAME);

		put_text(system, PERFETTO_UTSNAME_SYSNAME, "Linux");
		put_text(system, PERFETTO_UTSNAME_RELEASE, release);
		put_text(system, PERFETTO_UTSNAME_MACHINE, catalog_info(trace->catalog, "machine"));
		close_nested(system, names);
	}
	if (trace->catalog->cpu_end)
		put_number(system, PERFETTO_SYSTEM_NUM_CPUS, trace->catalog->cpu_end);
	packet_close(trace);
}

static struct message *remark_open(struct trace *trace, const char *name, uint64_t time)
{
	struct message *event = event_open(trace, trace->run_track, PERFETTO_TYPE_INSTANT, time);

	put_text(event, PERFETTO_TRACK_EVENT_NAME, name);
	return event;
}

/* Perfetto has no fields for these, and an import needs them. */
static void write_descriptions(struct trace *trace)
{
	const struct catalog *catalog = trace->catalog;
	const char *lacks = catalog_info(catalog, "lacks");
	struct message *event;

	if (lacks) {
		annotate_text(remark_open(trace, PERFETTO_LACKS_INSTANT, trace->job->begin), "name",
			      lacks);
		packet_close(trace);
	}
	for (unsigned int cpu = 0; cpu < catalog->cpu_end; cpu++) {
		for (unsigned int i = 0; i < PP_MAX_IDLE_STATES; i++) {
			if (!catalog->cpus[cpu].states[i].name)
				continue;
			event = remark_open(trace, PERFETTO_IDLE_STATE_INSTANT, trace->job->begin);
			annotate_number(event, "cpu", cpu);
			annotate_number(event, "index", i);
			annotate_number(event, "polls", catalog_state_polls(catalog, cpu, i));
			annotate_text(event, "name", catalog->cpus[cpu].states[i].name);
			packet_close(trace);
		}
	}
	hash_for_each(counter, catalog->counters) {
		if (counter->about.role != PP_ROLE_ENERGY || counter_is_stuck(counter))
			continue;
		event = remark_open(trace, PERFETTO_METER_INSTANT, trace->job->begin);
		annotate_text(event, "name", counter->about.name);
		annotate_number(event, "in_total", !!(counter->about.flags & PP_COUNTER_IN_TOTAL));
		packet_close(trace);
	}
}

static bool in_range(const struct trace *trace, uint64_t time)
{
	return time >= trace->job->begin && time <= trace->job->end;
}

static void write_marks(struct trace *trace)
{
	const struct schedule *schedule = &trace->catalog->schedule;
	uint64_t track = 0;

	/* The first phase begins with the run, and not with a mark. */
	for (size_t i = 1; i < schedule->phase_count; i++) {
		if (!in_range(trace, schedule->phases[i].from))
			continue;
		put_text(event_open(trace, track_once(trace, &track, 0, PERFETTO_MARKS_TRACK),
				    PERFETTO_TYPE_INSTANT, schedule->phases[i].from),
			 PERFETTO_TRACK_EVENT_NAME, schedule->phases[i].label);
		packet_close(trace);
	}
}

static void write_incident(struct trace *trace, const char *name, uint64_t time, const char *unit,
			   uint64_t amount)
{
	/* The last ones are noticed just after the stop. */
	time = MIN(time, trace->catalog->schedule.horizon);
	if (!in_range(trace, time))
		return;
	annotate_number(remark_open(trace, name, time), unit, amount);
	packet_close(trace);
}

static void on_record(struct fold_observer *observer, const struct pp_record *record)
{
	struct trace *trace = trace_of(observer);

	if (stream_of(record->kind) == STREAM_DETAIL)
		lanes_add_record(trace, record);
	else if (record->kind == PP_RECORD_SAMPLE)
		gauges_add_sample(trace, record);
	else if (record->kind == PP_RECORD_LOST)
		write_incident(trace, "records lost", record->time, "count", record->lost.count);
	else if (record->kind == PP_RECORD_SUSPEND)
		write_incident(trace, "suspend", record->time, "ns", record->suspend.length_ns);
}

static void on_time(struct fold_observer *observer, enum tally_kind kind,
		    const struct pp_record *record, struct piece piece)
{
	lanes_add_time(trace_of(observer), kind, record, piece);
}

static void on_sleep(struct fold_observer *observer, const struct pp_record *sleep,
		     const struct cause *cause)
{
	if (cause)
		lanes_add_wakeup(trace_of(observer), sleep, cause);
}

static void on_watermark(struct fold_observer *observer, __attribute__((unused)) uint64_t time)
{
	lanes_flush(trace_of(observer));
}

static void free_encoded(struct encoded *encoded)
{
	free(encoded->fields.bytes);
	free(encoded);
}

char *export_perfetto(struct export_job *job, FILE *out)
{
	struct trace trace = { .observer = { on_record, on_time, on_sleep, on_watermark },
			       .job = job,
			       .catalog = &job->survey.catalog,
			       .out = out,
			       .has_sleeps = !catalog_lacks(&job->survey.catalog, "sleeps"),
			       .to_boottime = job->boottime_offset };
	struct stretch whole;
	char *error;

	write_clocks(&trace);
	write_system(&trace);
	trace.run_track = track_new(&trace, 0, PERFETTO_MEASURED_TRACK, NULL);
	track_slices(&trace, trace.run_track, "measured", 0, FOREVER);
	write_descriptions(&trace);
	write_marks(&trace);
	error = export_fold(
		job, &trace.fold,
		(struct fold_options){ .machine_wide = true, .observer = &trace.observer });
	lanes_finish(&trace);
	gauges_finish(&trace);
	fwrite(trace.packets.bytes, trace.packets.size, 1, out);

	whole = stretch_of_slice(&trace.fold, 0);
	export_find_caveats(job, &whole);
	if (trace.lane_count > FTRACE_CPUS)
		caveats_add(&job->caveats,
			    xasprintf("Perfetto takes threads and frequencies of only %d CPUs. The "
				      "others have only idle states and wake-ups.",
				      FTRACE_CPUS));
	fold_release(&trace.fold);
	hash_release(trace.encoded, free_encoded);
	tally_release(&trace.task_ids);
	free(trace.packets.bytes);
	return error;
}
