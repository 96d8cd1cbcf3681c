/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the reducer's events and state into records, for every provider of wake-ups. */
#ifndef SDK_TRACE_H
#define SDK_TRACE_H

#include "sdk/hash.h"
#include "sdk/reducer_state.h"
#include "sdk/topology.h"

#include <powerprof/plugin.h>

struct pp_trace;

/* A kernel function's name, or NULL. Results hold names, never addresses. */
typedef const char *pp_name_function(struct pp_trace *trace, uint64_t address);

struct pp_trace {
	struct pp_host *host;
	struct pp_cpus cpus;
	struct pp_trace_cpu *per_cpu;
	struct pp_symbol *symbols;
	struct pp_symbol *irqs;
	pp_name_function *name_function;
	bool is_imported; /* its interrupts are not this machine's, and the importer names them */
};

/* Returns 0, or refuses. */
int pp_trace_init(struct pp_trace *trace, struct pp_host *host, pp_name_function *name_function);
/* For events from a file, on CPUs below "cpu_end". Of the host, only emit() is used. */
void pp_trace_init_imported(struct pp_trace *trace, struct pp_host *host,
			    pp_name_function *name_function, unsigned int cpu_end);
void pp_trace_release(struct pp_trace *trace);

void pp_trace_event(struct pp_trace *trace, int cpu, const struct pp_event *event);
/* Call after every event that came before this copy of the state. */
void pp_trace_checkpoint(struct pp_trace *trace, int cpu, const struct pp_reducer *state,
			 bool online, const struct pp_moment *moment);
void pp_trace_lost(struct pp_trace *trace, uint64_t count);

/* The cgroup v2 path of a process, or NULL. The caller frees it. */
char *pp_cgroup_of(uint64_t pid);

#endif
