/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes threads from what perf's samples and /proc tell of them. */
#ifndef WAKE_PERF_TASKS_H
#define WAKE_PERF_TASKS_H

#include "sdk/tracepoints.h"

struct tasks {
	struct pp_host *host;
	uint8_t *knowledge; /* by thread */
};

void tasks_init(struct tasks *tasks, struct pp_host *host);
void tasks_release(struct tasks *tasks);
/* Describes the running thread once. Only then does a sample give its process. */
void tasks_see_running(struct tasks *tasks, const struct pp_hit *hit, const char *name);
void tasks_born(struct tasks *tasks, const struct pp_hit *hit, uint32_t tid, bool is_thread);
/* Either text may be NULL. */
void tasks_changed(struct tasks *tasks, uint64_t time, uint32_t tid, const char *name,
		   const char *cgroup);

#endif
