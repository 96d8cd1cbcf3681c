/* SPDX-License-Identifier: GPL-2.0-only */
/* The one event loop: descriptors, and absolute deadlines that share wake-ups and never drift. */
#ifndef COLLECT_LOOP_H
#define COLLECT_LOOP_H

#include "sdk/base.h"

struct watch {
	void (*ready)(struct watch *watch);
};

struct deadline {
	void (*expired)(struct deadline *deadline);
	uint64_t when;	 /* 0 while it is off */
	uint64_t period; /* 0 for once */
	struct deadline *next;
};

struct loop {
	int epoll, timer;
	uint64_t armed;
	struct deadline *deadlines;
};

int loop_init(struct loop *loop);
void loop_release(struct loop *loop);
/* Edge-triggered: "ready" must take all there is. Closing "fd" ends the watch. */
int loop_watch(struct loop *loop, int fd, struct watch *watch);
void loop_unwatch(struct loop *loop, int fd);
/* Deadlines that fall together expire in the order they were added. */
void loop_add_deadline(struct loop *loop, struct deadline *deadline);
/* Sleeps until something happens, and handles it. */
void loop_turn(struct loop *loop);

#endif
