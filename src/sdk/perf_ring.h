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
	const struct perf_event_header *next;
	uint64_t next_time;
	uint64_t latest; /* that a record in it can truly have */
	bool overflowed; /* at the last merge: the kernel may have dropped what came after it */
	bool may_hide_losses;
	char *joined; /* a copy of the record that straddles the end */
};

struct pp_lost {
	struct perf_event_header header;
	uint64_t id, count;
};

/* Counts or samples everything on "cpu". Returns the descriptor, or a negative errno. */
int pp_perf_open(struct perf_event_attr *attr, int cpu, int group);
/* The same for one thread; 0 is this one. */
int pp_perf_open_task(struct perf_event_attr *attr, int tid, int cpu, int group);

int pp_ring_map(struct pp_ring *ring, int fd, size_t size);
void pp_ring_unmap(struct pp_ring *ring);

struct pp_merge {
	uint64_t (*time_of)(const struct perf_event_header *record); /* 0 if it has none */
	void (*handle)(void *context, struct pp_ring *ring, const struct perf_event_header *record);
	void *context;
};

/* Hands over the records of all mapped rings up to "horizon", the oldest first. */
void pp_rings_merge(struct pp_ring *rings, size_t count, uint64_t horizon,
		    const struct pp_merge *merge);

/*
 * The kernel reports what a full ring dropped only with its next record, which may never come. If
 * that can be so, this causes one and returns true: merge again. "fd" is the ring's event on "cpu",
 * and "like" has its clock and sample_id fields.
 */
bool pp_ring_reveal_losses(struct pp_ring *ring, int fd, int cpu, struct perf_event_attr like);

#endif
