/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a perf event's ring buffer. */
#ifndef SDK_PERF_RING_H
#define SDK_PERF_RING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pp_ring {
	struct perf_event_mmap_page *page;
	size_t size;
	uint64_t head, tail;
	char *joined; /* a copy of the record that straddles the end */
};

/* Counts or samples everything on "cpu". Returns the descriptor, or a negative errno. */
int pp_perf_open(struct perf_event_attr *attr, int cpu, int group);

int pp_ring_map(struct pp_ring *ring, int fd, size_t size);
void pp_ring_unmap(struct pp_ring *ring);
/* Takes in what the kernel has written. Returns whether it may have had to drop records. */
bool pp_ring_begin(struct pp_ring *ring);
/* The oldest record, which stays valid until pp_ring_pop(); or NULL. */
const struct perf_event_header *pp_ring_peek(struct pp_ring *ring);
void pp_ring_pop(struct pp_ring *ring, const struct perf_event_header *record);
/* Gives the room of the popped records back. */
void pp_ring_end(struct pp_ring *ring);

#endif
