/* SPDX-License-Identifier: GPL-2.0-only */
/* perf events on the app's threads or on every CPU, all into one ring a CPU. */
#ifndef HOTSPOTS_EVENTS_H
#define HOTSPOTS_EVENTS_H

#include "sdk/perf_ring.h"
#include "sdk/topology.h"
#include "stacks.h"

struct events {
	struct pp_host *host;
	struct pp_cpus cpus;
	int *tids; /* one of -1 for every thread there is */
	size_t tid_count;
	struct pp_ring *rings; /* each CPU's for samples, then each CPU's for mappings and tasks */
	int *ring_fds, *fds;
	size_t fd_count;
};

/* Failures are a negative errno. */
int events_init(struct events *events, struct pp_host *host, size_t ring_bytes);
/* Samples with "stack_bytes" of the user stack. "cpus" and "filter" may be NULL. */
int events_add(struct events *events, struct perf_event_attr attr, uint32_t stack_bytes,
	       const struct pp_cpus *cpus, const char *filter);
/* What a BPF program on "cpu" samples with. Returns its descriptor, which stays ours. */
int events_add_bpf_output(struct events *events, int cpu, uint32_t stack_bytes);
/* Closes the events that were added after there were "count". */
void events_truncate(struct events *events, size_t count);
int events_enable(struct events *events);
/* Whether the rings of mappings call the reader, and those of samples. At first all do. */
int events_listen(struct events *events, bool listens, bool also_to_samples);
/* How many samples of that size the smallest ring holds. */
size_t events_room(const struct events *events, uint32_t stack_bytes);
/* Returns whether the rings now have more to tell. */
bool events_reveal_losses(struct events *events);
void events_release(struct events *events);

uint64_t event_time(const struct perf_event_header *record);
void sample_parse(struct sample *sample, const struct perf_event_header *record);

#endif
