/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the Perfetto export share. Times are the recording's own. */
#ifndef EXPORT_PERFETTO_H
#define EXPORT_PERFETTO_H

#include "export/export.h"
#include "export/protobuf.h"

/* Perfetto refuses a trace with a bundle of a higher CPU. */
#define FTRACE_CPUS 1024

struct trace {
	struct fold_observer observer;
	struct export_job *job;
	struct catalog *catalog; /* the survey's, which knows every name from the start */
	struct fold fold;
	FILE *out;
	struct message packets;
	size_t packet_start, payload_start;
	uint64_t to_boottime;
	bool has_sleeps; /* else an imported trace had only the time in the idle task */
	uint64_t track_count;
	uint64_t run_track, idle_group, wakeup_group, power_group, counter_group;
	struct lane *lanes;
	unsigned int lane_count;
	struct gauge *gauges;
	double *unhalted; /* by CPU: the seconds that go with the next cycles */
	struct encoded *encoded;
	struct tally task_ids; /* a set of those that were described */
};

/* What stands for a thread or a cause, which is worked out once. */
struct encoded {
	const void *key;
	struct message fields;
	UT_hash_handle hh;
};

/* perfetto_tracks.c. Between an "open" and its "close", fields go into the message returned. */
struct message *packet_open(struct trace *trace, unsigned int payload, uint64_t time);
void packet_close(struct trace *trace);
struct message *event_open(struct trace *trace, uint64_t track, enum perfetto_event_type type,
			   uint64_t time);
/* A track with a unit is a counter's. */
uint64_t track_new(struct trace *trace, uint64_t parent, const char *name, const char *unit);
/* Makes the track in *uuid when it is first needed. */
uint64_t track_once(struct trace *trace, uint64_t *uuid, uint64_t parent, const char *name);
/* A slice for each measured part of this time. */
void track_slices(struct trace *trace, uint64_t track, const char *name, uint64_t from,
		  uint64_t to);
/* The first measured part of a time that is in the range. It is empty if there is none. */
struct piece measured_part(const struct trace *trace, uint64_t from, uint64_t to);
/* Its fields are empty the first time. */
struct message *encoded_for(struct trace *trace, const void *subject);

/* These leave out a text that is NULL. */
void put_text(struct message *message, unsigned int field, const char *text);
void annotate_text(struct message *event, const char *name, const char *text);
void annotate_number(struct message *event, const char *name, uint64_t number);

#define for_each_measured(part, trace, start, end)                                          \
	for (struct piece part = measured_part(trace, start, end); (part).from < (part).to; \
	     (part) = measured_part(trace, (part).to, end))

/* perfetto_ftrace.c */
struct bundle {
	unsigned int cpu;
	struct message events;
	size_t event_start, fields_start;
};

/* Without a name, it is the idle task. */
struct task {
	const struct message *name;
	uint32_t tid;
	bool exits;
};

/* 0 for NULL. */
uint32_t task_id(const struct thread *thread);
/* Of a thread in the survey. The first time, this describes it as of "time". */
struct task task_of(struct trace *trace, const struct thread *thread, unsigned int cpu,
		    uint64_t time);
/* "kind" is PERFETTO_EVENT_CPU_IDLE or PERFETTO_EVENT_CPU_FREQUENCY. */
void bundle_add_power(struct trace *trace, struct bundle *bundle, unsigned int kind, uint64_t time,
		      uint32_t state);
void bundle_add_switch(struct trace *trace, struct bundle *bundle, uint64_t time,
		       struct task previous, struct task next);
void bundle_add_wakeup(struct trace *trace, struct bundle *bundle, uint64_t time, struct task task);
void bundle_write(struct trace *trace, struct bundle *bundle);

/* perfetto_cpus.c */
void lanes_add_time(struct trace *trace, enum tally_kind kind, const struct pp_record *record,
		    struct piece piece);
void lanes_add_record(struct trace *trace, const struct pp_record *record);
void lanes_add_wakeup(struct trace *trace, const struct pp_record *sleep,
		      const struct cause *cause);
void lanes_flush(struct trace *trace);
void lanes_finish(struct trace *trace);

/* perfetto_counters.c */
void gauges_add_sample(struct trace *trace, const struct pp_record *sample);
void gauges_finish(struct trace *trace);

#endif
