/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory that the BPF program and its reader share. */
#ifndef WAKE_BPF_SHARED_H
#define WAKE_BPF_SHARED_H

#include "sdk/reducer_state.h"

#define TASK_NAME_SIZE 16
#define CGROUP_PATH_SIZE 1024
#define SYMBOL_NAME_SIZE 128
#define MESSAGE_RING_BYTES (256 * 1024)

/* Each CPU has a ring of its own, so an event costs no lock and no helper call. */
struct shared_cpu {
	struct pp_reducer reducer;
	__u32 head; /* counts events; the kernel writes it */
	__u32 tail; /* the reader writes it */
	__u32 first_cell;
	__u32 rung; /* the tail at which the reader was last called, plus 1 */
} __attribute__((aligned(128)));

/* Rare events, from contexts that can nest, go through one BPF ring buffer. */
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

#endif
