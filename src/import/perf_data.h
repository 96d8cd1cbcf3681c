/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the reader of perf.data. */
#ifndef IMPORT_PERF_DATA_H
#define IMPORT_PERF_DATA_H

#include "import/perf_code.h"

#include <linux/perf_event.h>

struct perf_event {
	struct perf_event_attr attr;
	const char *name; /* interned; NULL if the file does not tell */
	uint64_t samples;
	bool is_chosen;
};

struct perf {
	struct draft *draft;
	struct perf_code *code;
	struct perf_event *events;
	size_t event_count;
	struct pairs ids; /* its event's place, plus 1 */
	bool has_chosen;  /* the event that gives hotspots */
	bool is_per_task; /* and not of whole CPUs */
	bool has_chains;
	double period_sum;
	const char *why_left_out;
	uint64_t id_count, sample_count, left_out_tracepoints;
	/* Since Linux 6.0, perf adds up at the end what the kernel has reported lost already. */
	uint64_t lost_in_rings, lost_in_sum;
};

/* perf_header.c: what the file form has in its header, and the pipe form in records. */
void perf_add_event(struct perf *perf, struct bytes attr, struct bytes ids);
void perf_read_feature(struct perf *perf, uint64_t feature, struct bytes content);
void perf_read_tracing_data(struct perf *perf, struct bytes data);
void perf_read_build_id(struct perf *perf, uint16_t misc, struct bytes body);
void perf_name_event(struct perf *perf, uint64_t id, struct bytes name);

/* perf_records.c: what the kernel wrote. */
void perf_read_record(struct perf *perf, struct perf_event_header header, struct bytes body);

/* perf_events.c */
void perf_choose_event(struct perf *perf);
void perf_describe_events(struct perf *perf);

#endif
