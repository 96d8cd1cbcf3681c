/* SPDX-License-Identifier: GPL-2.0-only */
/* For BPF: the few kernel fields that we read. CO-RE finds their offsets when a program loads. */
#ifndef SDK_KERNEL_TYPES_H
#define SDK_KERNEL_TYPES_H

#include <linux/types.h>

#define PF_KTHREAD 0x00200000
#define PID_MAX_LIMIT (4 * 1024 * 1024)
#define PWR_EVENT_EXIT 0xffffffffU

#define SHARED_ARRAY(name, element)                  \
	struct {                                     \
		__uint(type, BPF_MAP_TYPE_ARRAY);    \
		__uint(map_flags, BPF_F_MMAPABLE);   \
		__uint(max_entries, 1);              \
		__uint(key_size, sizeof(__u32));     \
		__uint(value_size, sizeof(element)); \
	} name SEC(".maps")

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
	__u64 self_exec_id;
	char comm[16];
	struct css_set *cgroups;
};

/* CO-RE ignores what follows three underscores. */
struct pt_regs___x86 {
	unsigned long bp, ip, sp;
	long orig_ax;
};

struct pt_regs___arm64 {
	__u64 regs[31], sp, pc;
	int syscallno;
};

struct hrtimer_clock_base {
	struct hrtimer *running;
	__s64 offset;
};

struct hrtimer {
	__s64 _softexpires;
	struct hrtimer_clock_base *base;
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
