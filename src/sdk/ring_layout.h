/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The memory that a reducer in the kernel shares with its reader. It is also a part of the
 * driver's ABI: a change here, or in the reducer's state, needs a new APWR_ABI.
 */
#ifndef SDK_RING_LAYOUT_H
#define SDK_RING_LAYOUT_H

#include "sdk/reducer_state.h"

#define TASK_NAME_SIZE 16
#define CGROUP_PATH_SIZE 1024
#define SYMBOL_NAME_SIZE 128
#define MESSAGE_RING_BYTES (256 * 1024)

/* Event kinds from here on are the provider's own. */
#define PP_EVENT_OWN 128

/* Each CPU has a ring of its own, so an event costs no lock and no helper call. */
struct shared_cpu {
	struct pp_reducer reducer;
	__u32 head; /* counts events; the kernel writes it */
	__u32 tail; /* the reader writes it */
	__u32 first_cell;
	__u32 rung; /* the tail at which the reader was last called, plus 1 */
} __attribute__((aligned(128)));

/* Rare events, from contexts that can nest, go through one queue for all CPUs. */
struct task_message {
	__u64 time;
	__u64 start_ns;
	__u32 tid, parent, pid, local_tid, inner_pid;
	__u16 flags;
	__u16 cgroup; /* enum cgroup_news */
	char name[TASK_NAME_SIZE];
	char process_name[TASK_NAME_SIZE];
};

enum cgroup_news {
	CGROUP_UNCHANGED,
	CGROUP_LOOK_UP,
	CGROUP_FOLLOWS,
};

struct cgroup_message {
	struct task_message task;
	char path[CGROUP_PATH_SIZE];
};

/* How many events each ring holds: fewer where there are many CPUs. */
static inline __u32 ring_cells_for(__u32 cpus)
{
	return cpus <= 8 ? 8192 : 4096;
}

/* Whether to wake the reader after an event: once per filling, when the ring is a quarter full. */
static inline __attribute__((always_inline)) bool ring_calls_reader(struct shared_cpu *ring,
								    __u32 cells)
{
	__u32 tail = *(volatile __u32 *)&ring->tail;

	if (ring->head - tail < cells / 4 || ring->rung == tail + 1)
		return false;
	ring->rung = tail + 1;
	return true;
}

#endif
