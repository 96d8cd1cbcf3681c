// SPDX-License-Identifier: GPL-2.0-only
/* Runs the reducer on the kernel's tracepoints. */
#include "tasks.bpf.h"

#include "sdk/reducer.h"

char licence[] SEC("license") = "GPL";

#define BATCH_CELLS 64

/* The reader sets this before loading. */
const volatile __u32 ring_cells = 1;

__u64 tick_callback;
__u64 symbol_address;
char symbol_name[SYMBOL_NAME_SIZE];

SHARED_ARRAY(cpus, struct shared_cpu);
SHARED_ARRAY(cells, struct pp_event);

struct pp_waker wake_slots[PP_WAKE_SLOTS];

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
