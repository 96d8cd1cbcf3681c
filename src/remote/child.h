/* SPDX-License-Identifier: GPL-2.0-only */
/* The process that does an agent's errand, as the leader of a job of its own. */
#ifndef REMOTE_CHILD_H
#define REMOTE_CHILD_H

#include "collect/options.h"

struct child {
	pid_t pid;
	bool ended;
	int status; /* 128 + N for a signal */
};

/* The agent's ends, all non-blocking. */
struct child_pipes {
	int progress, recording, output, errors;
	int app_streams[3];
};

/*
 * Forks, and so returns twice: with a pid of 0 and "relay" in the child, and with "pipes" in the
 * agent. "flags" are a PACKET_START's. Returns 0, or an errno.
 */
int child_start(struct child *child, struct child_pipes *pipes, struct relay *relay, int flags);
void child_signal(const struct child *child, int number, bool to_whole_job);
/* Returns whether the child has ended since the last call. */
bool child_reap(struct child *child);
/* If it still runs: ends it and all that it has started, by force if need be. */
void child_end(struct child *child);

#endif
