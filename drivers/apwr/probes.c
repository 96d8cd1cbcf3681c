// SPDX-License-Identifier: GPL-2.0-only
/* Runs the reducer on the kernel's tracepoints. No probe sleeps or allocates. */
#include "apwr.h"

#include <linux/interrupt.h>
#include <linux/smp.h>
#include <linux/workqueue.h>
#include <trace/events/irq.h>
#include <trace/events/power.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>
#include <trace/events/timer.h>
#include <trace/events/workqueue.h>
#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>
#endif

#include "sdk/reducer.h"

static unsigned long tick_callback;

static __always_inline struct pp_reducer *this_cpu(void)
{
	return &apwr.rings[smp_processor_id()].reducer;
}

/* For the probes that a kernel may run with preemption on. */
#define ON_THIS_CPU(step, ...)                   \
	do {                                     \
		preempt_disable_notrace();       \
		step(this_cpu(), ##__VA_ARGS__); \
		preempt_enable_notrace();        \
	} while (0)

REDUCER_INLINE __u64 reducer_now(struct pp_reducer *cpu)
{
	return ktime_get_mono_fast_ns();
}

REDUCER_INLINE struct pp_event *reducer_reserve(struct pp_reducer *cpu)
{
	struct shared_cpu *ring = container_of(cpu, struct shared_cpu, reducer);
	u32 head = READ_ONCE(ring->head), cells = apwr.info.ring_cells;

	if (head - READ_ONCE(ring->tail) >= cells)
		return NULL;
	return &apwr.cells[(ring - apwr.rings) * cells + (head & (cells - 1))].event;
}

REDUCER_INLINE void reducer_commit(struct pp_reducer *cpu)
{
	struct shared_cpu *ring = container_of(cpu, struct shared_cpu, reducer);

	reducer_advance(&ring->head);
	if (ring_calls_reader(ring, apwr.info.ring_cells))
		apwr_call_reader();
}

REDUCER_INLINE struct pp_waker *reducer_slot(struct pp_reducer *cpu, __u32 tid)
{
	return &apwr.wake_slots[tid % PP_WAKE_SLOTS];
}

static __always_inline void on_switch(struct task_struct *prev, struct task_struct *next)
{
	struct pp_reducer *cpu = this_cpu();

	apwr_task_introduce(prev);
	apwr_task_introduce(next);
	reducer_switch(cpu, prev->pid, prev->exit_state != 0, next->pid);
}

static void on_waking(void *data, struct task_struct *task)
{
	struct pp_reducer *cpu;

	if (task == current)
		return;
	cpu = this_cpu();
	reducer_running(cpu, current->pid);
	apwr_task_introduce(task);
	reducer_waking(cpu, task->pid);
}

static void emit_achieved(struct pp_reducer *cpu)
{
	struct apwr_achieved achieved = { .start = cpu->sleep.start,
					  .end = cpu->sleep.end,
					  .state = cpu->sleep.state,
					  .kind = APWR_EVENT_ACHIEVED };
	struct pp_event *event;

	if (!apwr_registers_on_wake(achieved.end, achieved.ticks))
		return;
	event = reducer_reserve(cpu);
	if (!event) {
		cpu->lost++;
		return;
	}
	container_of(event, union apwr_cell, event)->achieved = achieved;
	reducer_commit(cpu);
}

static void on_idle(void *data, unsigned int state, unsigned int number)
{
	struct pp_reducer *cpu = this_cpu();
	bool was_asleep = cpu->phase == PP_PHASE_ASLEEP;
	unsigned long flags;

	/* The polling loop, and the exit from a halt, report with interrupts on. */
	local_irq_save(flags);
	if (state != PWR_EVENT_EXIT) {
		reducer_idle_enter(cpu, state);
	} else if (was_asleep) {
		reducer_idle_exit(cpu);
		if (apwr.registers)
			emit_achieved(cpu);
	}
	local_irq_restore(flags);
}

static void on_kick(void *data, int number)
{
	reducer_kick(&apwr.rings[number].reducer);
}

/* The callback is not exported, so the first one with its name is remembered. */
static bool is_tick(unsigned long callback)
{
	char name[sizeof(REDUCER_TICK_PREFIX)];

	if (likely(tick_callback))
		return callback == tick_callback;
	snprintf(name, ARRAY_SIZE(name), "%ps", (void *)callback);
	if (strcmp(name, REDUCER_TICK_PREFIX) != 0 && strcmp(name, REDUCER_NOHZ_TICK_PREFIX) != 0)
		return false;
	tick_callback = callback;
	return true;
}

static __always_inline void on_hrtimer(unsigned long callback)
{
	ON_THIS_CPU(reducer_timer, callback, is_tick(callback));
}

static __always_inline void on_timer(unsigned long callback)
{
	ON_THIS_CPU(reducer_timer, callback, false);
}

static void on_local_timer(void *data, int vector)
{
	struct pp_reducer *cpu = this_cpu();

	reducer_running(cpu, current->pid);
	reducer_interrupt(cpu, PP_ENTRY_TIMER, 0);
	if (apwr.registers && current->pid)
		apwr_registers_on_tick(reducer_now(cpu));
}

static void on_vector(void *entry, int vector)
{
	reducer_interrupt(this_cpu(), (unsigned long)entry, 0);
}

#define DEFINE_STEP(name, parameters, ...) \
	static void name parameters        \
	{                                  \
		ON_THIS_CPU(__VA_ARGS__);  \
	}

DEFINE_STEP(on_irq, (void *data, int irq, struct irqaction *action), reducer_irq, irq)
DEFINE_STEP(on_irq_exit, (void *data, int irq, struct irqaction *action, int result), reducer_leave)
DEFINE_STEP(on_softirq, (void *data, unsigned int vector), reducer_softirq, vector)
DEFINE_STEP(on_softirq_exit, (void *data, unsigned int vector), reducer_leave)
DEFINE_STEP(on_hrtimer_exit, (void *data, struct hrtimer *timer), reducer_leave)
DEFINE_STEP(on_timer_exit, (void *data, struct timer_list *timer), reducer_leave)
DEFINE_STEP(on_work, (void *data, struct work_struct *work), reducer_work,
	    (unsigned long)work->func)
DEFINE_SWITCH_PROBES(on_switch)
DEFINE_HRTIMER_PROBES(on_hrtimer)
DEFINE_TIMER_PROBES(on_timer)
DEFINE_NEWTASK_PROBES(apwr_task_born)

static void on_rename(void *data, struct task_struct *task, const char *name)
{
	apwr_task_renamed(task, name);
}

#ifdef CONFIG_CGROUPS
static void on_cgroup(void *data, struct cgroup *cgroup, const char *path, struct task_struct *task,
		      bool whole_process)
{
	if (!cgroup->root->hierarchy_id)
		apwr_task_moved(task, path);
}
#endif

struct probe {
	const char *name;
	void *function;
	bool optional;
	void *data;
	struct tracepoint *tracepoint;
};

#define PROBE(tracepoint, function)                              \
	{                                                        \
#tracepoint, CHECKED_PROBE(tracepoint, function) \
	}
#define PROBES(tracepoint)                            \
	{                                             \
#tracepoint, EITHER_PROBE(tracepoint) \
	}
/* Only x86 has these, and all take the vector's number. */
#define VECTOR(name, function, entry)                           \
	{                                                       \
#name "_entry", function, true, (void *)(entry) \
	}

static struct probe probes[] = {
	PROBES(task_newtask),
	PROBE(task_rename, on_rename),
#ifdef CONFIG_CGROUPS
	PROBE(cgroup_attach_task, on_cgroup),
#endif
	PROBES(sched_switch),
	PROBE(sched_waking, on_waking),
	PROBE(sched_wakeup_new, on_waking),
	PROBE(sched_wake_idle_without_ipi, on_kick),
	PROBE(cpu_idle, on_idle),
	PROBE(irq_handler_exit, on_irq_exit),
	PROBE(irq_handler_entry, on_irq),
	PROBE(softirq_exit, on_softirq_exit),
	PROBE(softirq_entry, on_softirq),
	PROBE(hrtimer_expire_exit, on_hrtimer_exit),
	PROBES(hrtimer_expire_entry),
	PROBE(timer_expire_exit, on_timer_exit),
	PROBES(timer_expire_entry),
	PROBE(workqueue_execute_start, on_work),
	VECTOR(local_timer, on_local_timer, PP_ENTRY_TIMER),
	VECTOR(reschedule, on_vector, PP_ENTRY_RESCHEDULE),
	VECTOR(call_function, on_vector, PP_ENTRY_CALL),
	VECTOR(call_function_single, on_vector, PP_ENTRY_CALL),
	VECTOR(irq_work, on_vector, PP_ENTRY_IRQ_WORK),
	VECTOR(x86_platform_ipi, on_vector, PP_ENTRY_PLATFORM),
	VECTOR(thermal_apic, on_vector, PP_ENTRY_THERMAL),
};

/* Few of them are exported, but all can be listed. */
static void match_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		if (!strcmp(probes[i].name, tracepoint->name))
			probes[i].tracepoint = tracepoint;
}

static void detach_first(size_t count)
{
	while (count--)
		if (probes[count].tracepoint)
			tracepoint_probe_unregister(probes[count].tracepoint,
						    probes[count].function, probes[count].data);
	tracepoint_synchronize_unregister();
}

static int attach(const struct probe *probe)
{
	if (!probe->tracepoint)
		return probe->optional ? 0 : -EOPNOTSUPP;
	return tracepoint_probe_register(probe->tracepoint, probe->function, probe->data);
}

/* Learns what is running here, which no tracepoint tells until it changes. */
static void prime(void *unused)
{
	struct pp_reducer *cpu = this_cpu();

	apwr_task_introduce(current);
	apwr_registers_prime();
	reducer_prime(cpu, current->pid, reducer_now(cpu));
}

int apwr_probes_attach(void)
{
	apwr_registers_forget();
	for_each_kernel_tracepoint(match_tracepoint, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		int error = attach(&probes[i]);

		if (error) {
			detach_first(i);
			return error;
		}
	}
	on_each_cpu(prime, NULL, true);
	return 0;
}

void apwr_probes_detach(void)
{
	detach_first(ARRAY_SIZE(probes));
}
