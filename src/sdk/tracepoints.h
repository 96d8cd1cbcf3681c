/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints through perf: a ring on each CPU, merged into one stream in time order. */
#ifndef SDK_TRACEPOINTS_H
#define SDK_TRACEPOINTS_H

#include "sdk/topology.h"

#include <powerprof/plugin.h>

#define PP_TRACEPOINT_FIELDS 6

struct pp_hit {
	const struct pp_tracepoint *tracepoint;
	int cpu;
	uint64_t time;
	uint32_t tid;		      /* the running thread, by the kernel's own number */
	int32_t local_pid, local_tid; /* in our pid namespace: 0 outside it, -1 once reaped */
	/* In the order that "fields" names them. One that this kernel lacks is 0 or NULL. */
	uint64_t number[PP_TRACEPOINT_FIELDS];
	const char *text[PP_TRACEPOINT_FIELDS];
};

struct pp_tracepoint {
	const char *name; /* "system/event" */
	void (*handle)(void *context, const struct pp_hit *hit);
	const char *fields[PP_TRACEPOINT_FIELDS];
	bool required;
	int argument; /* for a handler that serves several */
};

struct pp_tracer_config {
	const struct pp_tracepoint *tracepoints;
	size_t count;
	size_t ring_bytes; /* a power of two */
	void *context;
	/* Hits on "cpu" are missing after its last one: "count" of them, or 0 if not yet known. */
	void (*interrupted)(void *context, int cpu, uint64_t count);
	/* Every hit on "cpu" will be seen from "time" on. Optional. */
	void (*began)(void *context, int cpu, uint64_t time);
};

struct pp_tracer;

/* Checks that tracing will work. Returns NULL after refusing. */
struct pp_tracer *pp_tracer_new(struct pp_host *host, const struct pp_tracer_config *config);
/* Returns 0, or refuses. */
int pp_tracer_start(struct pp_tracer *tracer);
/* Hands over the hits up to the checkpoint, or up to now, and follows CPUs that come and go. */
void pp_tracer_drain(struct pp_tracer *tracer, const struct pp_moment *checkpoint);
/* As of the last checkpoint. */
const struct pp_cpus *pp_tracer_online(const struct pp_tracer *tracer);
void pp_tracer_free(struct pp_tracer *tracer);

#endif
