// SPDX-License-Identifier: GPL-2.0-only
/* Runs the reducer on the kernel's tracepoints. */
#include "sdk/kernel_types.h"
#include "sdk/ring_layout.h"

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>
#include <powerprof/record.h>

#include "sdk/reducer.h"

char licence[] SEC("license") = "GPL";

#define MAX_PID_LEVEL 32
#define BATCH_CELLS 64

/* The reader sets these before loading. */
const volatile __u32 ring_cells = 1;
const volatile __u32 pid_namespace = 1;

__u32 lost_messages;
__u64 tick_callback;
__u64 symbol_address;
char symbol_name[SYMBOL_NAME_SIZE];

SHARED_ARRAY(cpus, struct shared_cpu);
SHARED_ARRAY(cells, struct pp_event);

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, MESSAGE_RING_BYTES);
} messages SEC(".maps");

struct pp_waker wake_slots[PP_WAKE_SLOTS];

/*
 * A bit per thread that the reader has been told of; a race only has it told twice. It is not a
 * variable, as the skeleton would carry all of its zeros.
 */
SHARED_ARRAY(described, __u8[PID_MAX_LIMIT / 8]);

static __always_inline struct pp_reducer *cpu_state(__u32 number)
{
	return bpf_map_lookup_elem(&cpus, &number);
}

#define THIS_CPU(name)                                                   \
	struct pp_reducer *name = cpu_state(bpf_get_smp_processor_id()); \
	if (!(name))                                                     \
	return 0

REDUCER_INLINE __u64 reducer_now(struct pp_reducer *cpu)
{
	return bpf_ktime_get_ns();
}

/* The cell that is "ahead" of the next one to be written, if the reader is done with it. */
static __always_inline struct pp_event *free_cell(struct shared_cpu *ring, __u32 ahead)
{
	__u32 place = ring->head + ahead, cell = ring->first_cell + (place & (ring_cells - 1));

	if (RARELY(place - *(volatile __u32 *)&ring->tail >= ring_cells))
		return NULL;
	return bpf_map_lookup_elem(&cells, &cell);
}

REDUCER_INLINE struct pp_event *reducer_reserve(struct pp_reducer *cpu)
{
	return free_cell((struct shared_cpu *)cpu, 0);
}

/*
 * The reader's CPU has the cells in its cache, and the scheduler's next lock waits for each to be
 * taken back. Many at once take little longer than one. Global, so that it is verified once.
 */
__noinline int begin_batch(void)
{
	struct shared_cpu *ring = (struct shared_cpu *)cpu_state(bpf_get_smp_processor_id());

	if (!ring)
		return 0;
	for (__u32 i = 0; i < BATCH_CELLS; i++) {
		struct pp_event *cell = free_cell(ring, i);

		if (!cell)
			break;
		cell->start = 0;
	}
	/* By a message too short to be about a task. */
	if (ring_calls_reader(ring, ring_cells))
		bpf_ringbuf_output(&messages, &ring->rung, sizeof(ring->rung), BPF_RB_FORCE_WAKEUP);
	return 0;
}

REDUCER_INLINE void reducer_commit(struct pp_reducer *cpu)
{
	struct shared_cpu *ring = (struct shared_cpu *)cpu;

	reducer_advance(&ring->head);
	if (RARELY(ring->head % BATCH_CELLS == 0))
		begin_batch();
}

REDUCER_INLINE struct pp_waker *reducer_slot(struct pp_reducer *cpu, __u32 tid)
{
	return &wake_slots[tid % PP_WAKE_SLOTS];
}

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
	if (RARELY(!is_described(task->pid)))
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

SEC("tp_btf/sched_switch")
int BPF_PROG(sched_switch, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	THIS_CPU(cpu);

	/* Nearly always, one was introduced when it began to run and the other when it was woken.
	 */
	if (RARELY((__u32)prev->pid != cpu->tid))
		introduce(prev);
	if (reducer_slot(cpu, next->pid)->tid != (__u32)next->pid)
		introduce(next);
	reducer_switch(cpu, prev->pid, prev->exit_state != 0, next->pid);
	return 0;
}

static __always_inline int waking(struct task_struct *task)
{
	/* New kernels inline this helper, and a call is dear where returns are guarded. */
	__u32 tid = task->pid, running = bpf_get_current_task_btf()->pid;

	THIS_CPU(cpu);
	if (tid == running)
		return 0;
	reducer_running(cpu, running);
	introduce(task);
	reducer_waking(cpu, tid);
	return 0;
}

SEC("tp_btf/sched_waking")
int BPF_PROG(sched_waking, struct task_struct *task)
{
	return waking(task);
}

SEC("tp_btf/sched_wakeup_new")
int BPF_PROG(sched_wakeup_new, struct task_struct *task)
{
	return waking(task);
}

SEC("raw_tp/cpu_idle")
int BPF_PROG(cpu_idle, __u32 state)
{
	THIS_CPU(cpu);

	if (state == PWR_EVENT_EXIT)
		reducer_idle_exit(cpu);
	else
		reducer_idle_enter(cpu, state);
	return 0;
}

SEC("raw_tp/sched_wake_idle_without_ipi")
int BPF_PROG(kick, __u32 number)
{
	struct pp_reducer *target = cpu_state(number);

	if (target)
		reducer_kick(target);
	return 0;
}

static __always_inline void name_function(char *name, __u32 size, __u64 address)
{
	static const char format[] = "%ps";

	bpf_snprintf(name, size, format, &address, sizeof(address));
}

static __always_inline bool is_tick(__u64 callback)
{
	char name[8] = {};

	if (tick_callback)
		return callback == tick_callback;
	name_function(name, sizeof(name), callback);
	if (bpf_strncmp(name, 7, REDUCER_NOHZ_TICK_PREFIX) &&
	    bpf_strncmp(name, 7, REDUCER_TICK_PREFIX))
		return false;
	tick_callback = callback;
	return true;
}

SEC("tp_btf/hrtimer_expire_entry")
int BPF_PROG(hrtimer, struct hrtimer *timer)
{
	__u64 callback = (__u64)BPF_CORE_READ(timer, function);

	THIS_CPU(cpu);
	reducer_timer(cpu, callback, is_tick(callback));
	return 0;
}

SEC("tp_btf/timer_expire_entry")
int BPF_PROG(timer, struct timer_list *timer)
{
	THIS_CPU(cpu);

	reducer_timer(cpu, (__u64)BPF_CORE_READ(timer, function), false);
	return 0;
}

SEC("tp_btf/workqueue_execute_start")
int BPF_PROG(work, struct work_struct *work)
{
	THIS_CPU(cpu);

	reducer_work(cpu, (__u64)BPF_CORE_READ(work, func));
	return 0;
}

/* The reader chooses their tracepoints, so these sections' names mean nothing. */
#define SIMPLE_PROGRAM(name, call)       \
	SEC("raw_tp/" #name)             \
	int BPF_PROG(name, __u32 number) \
	{                                \
		THIS_CPU(cpu);           \
		call;                    \
		return 0;                \
	}

SIMPLE_PROGRAM(irq, reducer_irq(cpu, number))
SIMPLE_PROGRAM(softirq, reducer_softirq(cpu, number))
SIMPLE_PROGRAM(leave, reducer_leave(cpu))
SIMPLE_PROGRAM(vector_timer, (reducer_running(cpu, bpf_get_current_pid_tgid()),
			      reducer_interrupt(cpu, PP_ENTRY_TIMER, 0)))
SIMPLE_PROGRAM(vector_reschedule, reducer_interrupt(cpu, PP_ENTRY_RESCHEDULE, 0))
SIMPLE_PROGRAM(vector_call, reducer_interrupt(cpu, PP_ENTRY_CALL, 0))
SIMPLE_PROGRAM(vector_irq_work, reducer_interrupt(cpu, PP_ENTRY_IRQ_WORK, 0))
SIMPLE_PROGRAM(vector_platform, reducer_interrupt(cpu, PP_ENTRY_PLATFORM, 0))
SIMPLE_PROGRAM(vector_thermal, reducer_interrupt(cpu, PP_ENTRY_THERMAL, 0))

/* Never attached: the reader runs it once on each CPU, to learn what is running there. */
SEC("raw_tp/none")
int prime(void *unused)
{
	struct task_struct *task = bpf_get_current_task_btf();

	THIS_CPU(cpu);
	introduce(task);
	reducer_prime(cpu, task->pid, bpf_ktime_get_ns());
	return 0;
}

/* Never attached: names one function, which is far cheaper than reading /proc/kallsyms. */
SEC("raw_tp/none")
int look_up_symbol(void *unused)
{
	name_function(symbol_name, sizeof(symbol_name), symbol_address);
	return 0;
}
