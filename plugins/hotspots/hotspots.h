/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the plugin share. */
#ifndef HOTSPOTS_HOTSPOTS_H
#define HOTSPOTS_HOTSPOTS_H

#include "sdk/tracefs.h"
#include "stack_cache.h"
#include "storm.h"

#define WAKE_TRACEPOINTS 3

struct hotspots {
	struct pp_host *host;
	struct events events;
	struct stacks stacks;
	uint32_t stack_bytes;
	bool describes_tasks; /* as no provider of wake-ups does */
	bool throttled;
	struct storm storm;

	struct stack_cache
		*cache; /* without one, the layouts are of tracepoints that perf samples */
	struct pp_layout layouts[WAKE_TRACEPOINTS];
	size_t layout_count;
	struct timer_callbacks callbacks;
	struct sleeper *sleepers;
	const struct sample *sample; /* the one that a tracepoint's handler is called for */
};

void hotspots_say(struct hotspots *self, enum pp_record_kind kind, const char *name,
		  const char *value);

/* Each returns 0, or refuses. */
int sampling_add(struct hotspots *self);
int wake_stacks_add(struct hotspots *self);
/* Returns whether the sample was one of its own. */
bool wake_stacks_take(struct hotspots *self, const struct sample *sample);
/* After a loss, no thread's last known stack can be trusted. */
void wake_stacks_forget(struct hotspots *self, uint64_t time);
void wake_stacks_release(struct hotspots *self);

#endif
