/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rings that call the reader for each new mapping also do so for forks and exits, and the
 * kernel cannot be told otherwise. On most kernels, an exit also wakes whoever waits for samples.
 * In a storm of those, the rings are listened to only now and then.
 */
#ifndef HOTSPOTS_STORM_H
#define HOTSPOTS_STORM_H

#include "events.h"

struct storm {
	int timer;
	uint64_t counted_since;
	unsigned int births_and_exits; /* the reader counts these */
	bool mapped;		       /* and sets this */
	uint64_t samples_wait_ns; /* for how long their rings have room; 0 if there is no telling */
	uint64_t deaf_until;	  /* 0 while listening */
};

/* Returns 0, or a negative errno. */
int storm_init(struct storm *storm, struct pp_host *host);
/* Call after each drain. */
void storm_follow(struct storm *storm, struct events *events);
void storm_release(struct storm *storm);

#endif
