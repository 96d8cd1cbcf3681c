/* SPDX-License-Identifier: GPL-2.0-only */
/* A part of wake.bpf.c: tells the reader of each thread when it is born, renamed or first seen. */
#ifndef WAKE_BPF_TASKS_BPF_H
#define WAKE_BPF_TASKS_BPF_H

#include "sdk/kernel_types.h"
#include "sdk/ring_layout.h"

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>
#include <powerprof/record.h>

#define MAX_PID_LEVEL 32

/* The reader sets this before loading. */
const volatile __u32 pid_namespace = 1;

__u32 lost_messages;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, MESSAGE_RING_BYTES);
} messages SEC(".maps");

/*
 * A bit per thread that the reader has been told of; a race only has it told twice. It is not a
 * variable, as the skeleton would carry all of its zeros.
 */
SHARED_ARRAY(described, __u8[PID_MAX_LIMIT / 8]);

/* The number that the reader's pid namespace has for "pid", and the innermost one's. */
static __noinline __u32 local_number(const struct pid *pid, __u32 *innermost)
{
	const char *first = (const char *)pid +
			    __builtin_preserve_field_info(pid->numbers, BPF_FIELD_BYTE_OFFSET);
	__u32 level = BPF_CORE_READ(pid, level), found = 0;

	for (__u32 i = 0; i <= level && i <= MAX_PID_LEVEL; i++) {
		const struct upid *upid =
			(const void *)(first + i * bpf_core_type_size(struct upid));

		*innermost = BPF_CORE_READ(upid, nr);
		if (BPF_CORE_READ(upid, ns, ns.inum) == pid_namespace)
			found = *innermost;
	}
	return found;
}

static __always_inline void fill_message(struct task_message *message, struct task_struct *task)
{
	struct task_struct *leader = task->group_leader;
	__u32 inner = 0;

	message->time = bpf_ktime_get_ns();
	message->start_ns = task->start_time;
	message->tid = task->pid;
	message->parent = 0;
	message->local_tid = local_number(task->thread_pid, &inner);
	message->pid = local_number(leader->thread_pid, &inner) ?: task->tgid | PP_PID_HIDDEN;
	message->inner_pid = inner;
	message->flags = (task->pid == task->tgid ? PP_TASK_LEADER : 0) |
			 (task->flags & PF_KTHREAD ? PP_TASK_KERNEL : 0);
	message->cgroup = CGROUP_LOOK_UP;
	bpf_core_read_str(message->name, TASK_NAME_SIZE, &task->comm);
	bpf_core_read_str(message->process_name, TASK_NAME_SIZE, &leader->comm);
}

static __always_inline __u8 *described_byte(__u32 tid)
{
	__u32 first = 0;
	__u8 *bits = bpf_map_lookup_elem(&described, &first);

	return bits ? bits + tid % PID_MAX_LIMIT / 8 : NULL;
}

static __always_inline bool is_described(__u32 tid)
{
	const __u8 *byte = described_byte(tid);

	return !tid || !byte || (*byte >> (tid % 8) & 1);
}

/* Without room, the thread is described when it is next seen. */
static __always_inline void *begin_message(struct task_struct *task, __u64 size)
{
	__u32 tid = task->pid;
	__u8 *byte = described_byte(tid);
	struct task_message *message;

	if (!byte)
		return NULL;
	*byte &= ~(1 << (tid % 8));
	message = bpf_ringbuf_reserve(&messages, size, 0);
	if (!message)
		return NULL;
	*byte |= 1 << (tid % 8);
	fill_message(message, task);
	return message;
}

static __always_inline void send_message(void *message, bool urgent)
{
	urgent |= bpf_ringbuf_query(&messages, BPF_RB_AVAIL_DATA) > MESSAGE_RING_BYTES / 4;
	bpf_ringbuf_submit(message, urgent ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
}

/* Out of line, so that the usual path stays short. */
static __noinline void describe(struct task_struct *task)
{
	struct task_message *message = begin_message(task, sizeof(*message));

	if (message)
		send_message(message, false);
}

static __always_inline void introduce(struct task_struct *task)
{
	if (__builtin_expect(!is_described(task->pid), 0))
		describe(task);
}

static __always_inline int count_lost_message(void)
{
	__sync_fetch_and_add(&lost_messages, 1);
	return 0;
}

SEC("tp_btf/task_newtask")
int BPF_PROG(task_newtask, struct task_struct *task)
{
	struct task_struct *parent = bpf_get_current_task_btf();
	struct task_message *message;
	bool moved = false;

	introduce(parent);
	message = begin_message(task, sizeof(*message));
	if (!message)
		return count_lost_message();
	message->flags |= PP_TASK_BORN;
	message->parent = parent->pid;
	if (bpf_core_field_exists(task->cgroups))
		moved = BPF_CORE_READ(task, cgroups, dfl_cgrp) !=
			BPF_CORE_READ(parent, cgroups, dfl_cgrp);
	message->cgroup = moved ? CGROUP_LOOK_UP : CGROUP_UNCHANGED;
	/* Born into another cgroup: the reader must look it up while the process lives. */
	send_message(message, moved);
	return 0;
}

SEC("tp_btf/task_rename")
int BPF_PROG(task_rename, struct task_struct *task, const char *name)
{
	bool known = is_described(task->pid);
	struct task_message *message = begin_message(task, sizeof(*message));

	if (!message)
		return count_lost_message();
	bpf_probe_read_kernel_str(message->name, TASK_NAME_SIZE, name);
	if (known)
		message->cgroup = CGROUP_UNCHANGED;
	send_message(message, false);
	return 0;
}

/* Untyped, as a kernel without cgroups has no type for it. */
SEC("raw_tp/cgroup_attach_task")
int BPF_PROG(cgroup_attach_task, struct cgroup *cgroup, const char *path, struct task_struct *task)
{
	struct cgroup_message *message;

	if (!bpf_core_field_exists(cgroup->root) || BPF_CORE_READ(cgroup, root, hierarchy_id))
		return 0;
	message = bpf_ringbuf_reserve(&messages, sizeof(*message), 0);
	if (!message)
		return count_lost_message();
	message->task = (struct task_message){ .time = bpf_ktime_get_ns(),
					       .tid = BPF_CORE_READ(task, pid),
					       .cgroup = CGROUP_FOLLOWS };
	bpf_probe_read_kernel_str(message->path, sizeof(message->path), path);
	send_message(message, false);
	return 0;
}

#endif
