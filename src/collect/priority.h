/* SPDX-License-Identifier: GPL-2.0-only */
/* A reader that queues behind thousands of threads loses records, so the collector goes first. */
#ifndef COLLECT_PRIORITY_H
#define COLLECT_PRIORITY_H

#include "sdk/base.h"

struct priority {
	bool raised, real_time;
	int usual;
	uint64_t reviewed;
};

void priority_raise(struct priority *priority);
/* Call when a ring is filling, and at each flush. */
void priority_review(struct priority *priority, bool filling);
void priority_restore(struct priority *priority);

#endif
