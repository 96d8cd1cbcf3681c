/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef COLLECT_RELAY_H
#define COLLECT_RELAY_H

#include "sdk/base.h"

/* For a collector that works for its parent process. The session closes the descriptors. */
struct relay {
	pid_t pid;
	int recording;	     /* in place of the result's own, which stays empty */
	int progress;	     /* gets a NUL once the app runs, and is closed with the recording */
	int app_streams[3];  /* in place of the collector's standard streams */
	uint64_t most_bytes; /* of recording, at which the collection ends; 0 is no limit */
	bool is_streamed;    /* over a connection, whose traffic wakes the machine */
};

/* What the parent has cost so far is the profiler's cost too. "relay" may be NULL. */
void relay_add_cost(const struct relay *relay, uint64_t *cpu_ns, uint64_t *wakeups);

#endif
