/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The target's side. The agent runs what the host asks for in a child, and relays between the two,
 * so that a slow connection does not hold up the collector and a lost one leaves nothing behind.
 */
#ifndef REMOTE_AGENT_H
#define REMOTE_AGENT_H

#include "collect/options.h"

/* What the child is given. Its standard output and error reach the host as text. */
struct errand {
	int argc;
	char **argv;
	const char *spool;
	const char *result; /* for a collection to make; the agent removes it */
	struct relay relay;
};

/* Serves the host on the standard streams. Returns the exit status. */
int agent_serve(const char *tmp_dir, int (*run)(const struct errand *errand));

/*
 * For a child that sends a finished result instead of collecting one. "remove", which may be NULL,
 * is removed once the host has it all. Returns 0, or an errno.
 */
int errand_send_result(const struct errand *errand, const char *result, const char *types,
		       const char *remove);

#endif
