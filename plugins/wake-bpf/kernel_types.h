/* SPDX-License-Identifier: GPL-2.0-only */
/* The few kernel fields that we read. CO-RE finds their offsets when the program loads. */
#ifndef WAKE_BPF_KERNEL_TYPES_H
#define WAKE_BPF_KERNEL_TYPES_H

#include <linux/types.h>

#define PF_KTHREAD 0x00200000
#define PID_MAX_LIMIT (4 * 1024 * 1024)
#define PWR_EVENT_EXIT 0xffffffffU

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct ns_common {
	unsigned int inum;
};

struct pid_namespace {
	struct ns_common ns;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct cgroup_root {
	int hierarchy_id;
};

struct cgroup {
	struct cgroup_root *root;
};

struct css_set {
	struct cgroup *dfl_cgrp;
};

struct task_struct {
	unsigned int flags;
	int exit_state;
	int pid;
	int tgid;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	__u64 start_time;
	char comm[16];
	struct css_set *cgroups;
};

struct hrtimer {
	int (*function)(struct hrtimer *timer);
};

struct timer_list {
	void (*function)(struct timer_list *timer);
};

struct work_struct {
	void (*func)(struct work_struct *work);
};

#pragma clang attribute pop

#endif
