/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts any number of events in time order in bounded memory. Ties keep their order. */
#ifndef IMPORT_SORTER_H
#define IMPORT_SORTER_H

#include "import/event.h"
#include "sdk/base.h"

#define SORTER_EVENTS 65536

struct sorter {
	struct event *events, *sorted;
	size_t count;
	/* Each full buffer goes to this file, sorted. */
	int fd;
	char *packed;
	struct run *runs;
	struct block *blocks;
	size_t run_count, block_count;
	off_t size;
	char *error;
};

typedef void take_event(void *context, const struct event *event);

void sorter_init(struct sorter *sorter);
void sorter_release(struct sorter *sorter);
void sorter_spill(struct sorter *sorter);
/* Hands over all events in order, unless it sets the sorter's error. */
void sorter_drain(struct sorter *sorter, take_event *take, void *context);

static inline void sorter_add(struct sorter *sorter, struct event event)
{
	if (sorter->count == SORTER_EVENTS)
		sorter_spill(sorter);
	sorter->events[sorter->count++] = event;
}

#endif
