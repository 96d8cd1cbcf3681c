/* SPDX-License-Identifier: GPL-2.0-only */
/* When a run was measuring, and the phases that its marks cut it into. */
#ifndef ANALYSIS_SCHEDULE_H
#define ANALYSIS_SCHEDULE_H

#include "sdk/base.h"

#include <powerprof/record.h>

#define FOREVER UINT64_MAX

/* Measuring without a break, within one phase. */
struct measured {
	uint64_t from, to;
	uint64_t ns_before; /* measured before "from" */
	size_t phase;
};

struct phase {
	char *label;
	uint64_t from;
};

struct schedule {
	uint64_t origin;     /* the first edge, or 0 */
	uint64_t horizon;    /* the stop, or as far as the recording is whole */
	uint64_t data_limit; /* when detail stopped, or 0 */
	uint64_t last_edge;
	struct measured *spans;
	size_t span_count;
	struct phase *phases;
	size_t phase_count, forgotten_phases;
};

void schedule_add_edge(struct schedule *schedule, enum pp_edge type, uint64_t time,
		       const char *label);
/* Drops the spans and phases that ended by "time". */
void schedule_forget(struct schedule *schedule, uint64_t time);
void schedule_release(struct schedule *schedule);

/* The first span that ends after "time", or NULL. The last one may last FOREVER. */
const struct measured *schedule_span_after(const struct schedule *schedule, uint64_t time);
uint64_t schedule_measured_ns(const struct schedule *schedule, uint64_t from, uint64_t to);

#endif
