// SPDX-License-Identifier: GPL-2.0-only
/* Sleeps, their causes and task time from perf tracepoints, reduced in user space. */
#include "sdk/kallsyms.h"
#include "sdk/reducer.h"
#include "sdk/trace.h"
#include "tasks.h"

#include <sched.h>

#define RING_BYTES (2UL << 20)
#define IDLE_EXIT 0xffffffffU
/* How sched_switch reports a dead thread and a zombie, since Linux 4.14. */
#define STATE_EXITED 0x30

struct cpu {
	struct pp_reducer reducer;
	struct wake_perf *plugin;
	int number;
	uint64_t now;
	uint64_t watched_since; /* while unprimed: no hit has been missed since then, or 0 */
	struct pp_event event;
};

struct wake_perf {
	struct pp_trace trace;
	struct pp_tracer *tracer;
	struct tasks tasks;
	struct cpu *cpus;
	struct kallsyms symbols;
	uint64_t tick_callback;
	struct pp_waker slots[PP_WAKE_SLOTS];
};

REDUCER_INLINE __u64 reducer_now(struct pp_reducer *cpu)
{
	return container_of(cpu, struct cpu, reducer)->now;
}

REDUCER_INLINE struct pp_event *reducer_reserve(struct pp_reducer *cpu)
{
	return &container_of(cpu, struct cpu, reducer)->event;
}

REDUCER_INLINE void reducer_commit(struct pp_reducer *cpu)
{
	struct cpu *owner = container_of(cpu, struct cpu, reducer);

	pp_trace_event(&owner->plugin->trace, owner->number, &owner->event);
}

REDUCER_INLINE struct pp_waker *reducer_slot(struct pp_reducer *cpu, __u32 tid)
{
	return &container_of(cpu, struct cpu, reducer)->plugin->slots[tid % PP_WAKE_SLOTS];
}

/* Every hit tells the time and the running thread. Returns the reducer of its CPU. */
static struct pp_reducer *arrive(struct wake_perf *self, const struct pp_hit *hit, const char *name)
{
	struct cpu *cpu = &self->cpus[hit->cpu];

	cpu->now = hit->time;
	if (!cpu->reducer.run_start) {
		/* The idle task may have been asleep until now, in a state that we never saw. */
		bool unbroken = hit->tid && cpu->watched_since;

		reducer_prime(&cpu->reducer, hit->tid,
			      unbroken ? MIN(cpu->watched_since, hit->time) : hit->time);
	}
	reducer_running(&cpu->reducer, hit->tid);
	tasks_see_running(&self->tasks, hit, name);
	return &cpu->reducer;
}

static void on_idle(void *self, const struct pp_hit *hit)
{
	if (hit->number[0] == IDLE_EXIT)
		reducer_idle_exit(arrive(self, hit, NULL));
	else
		reducer_idle_enter(arrive(self, hit, NULL), hit->number[0]);
}

static void on_switch(void *self, const struct pp_hit *hit)
{
	reducer_switch(arrive(self, hit, hit->text[3]), hit->number[0],
		       hit->number[1] & STATE_EXITED, hit->number[2]);
}

static void on_waking(void *self, const struct pp_hit *hit)
{
	struct pp_reducer *cpu = arrive(self, hit, NULL);

	if (hit->number[0] != hit->tid)
		reducer_waking(cpu, hit->number[0]);
}

static void on_kick(void *context, const struct pp_hit *hit)
{
	struct wake_perf *self = context;

	if (hit->number[0] < (uint64_t)self->trace.cpus.end)
		reducer_kick(&self->cpus[hit->number[0]].reducer);
}

static void on_irq(void *self, const struct pp_hit *hit)
{
	reducer_irq(arrive(self, hit, NULL), hit->number[0]);
}

static void on_softirq(void *self, const struct pp_hit *hit)
{
	reducer_softirq(arrive(self, hit, NULL), hit->number[0]);
}

static void on_vector(void *self, const struct pp_hit *hit)
{
	reducer_interrupt(arrive(self, hit, NULL), hit->tracepoint->argument, 0);
}

static const char *name_function(struct pp_trace *trace, uint64_t address)
{
	uint64_t offset;
	const char *name = kallsyms_name(&container_of(trace, struct wake_perf, trace)->symbols,
					 address, &offset);

	/* Thumb code is pointed to with bit 0 set. */
	return offset > 1 ? NULL : name;
}

static bool is_tick(struct wake_perf *self, uint64_t callback)
{
	const char *name = self->tick_callback ? NULL : name_function(&self->trace, callback);

	if (starts_with(name, REDUCER_TICK_PREFIX) || starts_with(name, REDUCER_NOHZ_TICK_PREFIX))
		self->tick_callback = callback;
	return callback == self->tick_callback;
}

static void on_timer(void *context, const struct pp_hit *hit)
{
	struct wake_perf *self = context;

	reducer_timer(arrive(self, hit, NULL), hit->number[0], is_tick(self, hit->number[0]));
}

static void on_leave(void *self, const struct pp_hit *hit)
{
	reducer_leave(arrive(self, hit, NULL));
}

static void on_work(void *self, const struct pp_hit *hit)
{
	reducer_work(arrive(self, hit, NULL), hit->number[0]);
}

static void on_new_task(void *context, const struct pp_hit *hit)
{
	struct wake_perf *self = context;

	arrive(self, hit, hit->text[1]);
	tasks_born(&self->tasks, hit, hit->number[0], hit->number[2] & CLONE_THREAD);
}

static void on_rename(void *context, const struct pp_hit *hit)
{
	struct wake_perf *self = context;
	/* Some kernels leave the renamed thread out; it is nearly always the running one. */
	uint32_t tid = hit->number[0] ?: hit->tid;

	arrive(self, hit, tid == hit->tid ? hit->text[1] : NULL);
	tasks_changed(&self->tasks, hit->time, tid, hit->text[1], NULL);
}

static void on_cgroup(void *context, const struct pp_hit *hit)
{
	struct wake_perf *self = context;

	if (hit->number[1] == 0)
		tasks_changed(&self->tasks, hit->time, hit->number[0], NULL, hit->text[2]);
}

static const struct pp_tracepoint tracepoints[] = {
	{ "power/cpu_idle", on_idle, { "state" }, .required = true },
	{ "sched/sched_switch",
	  on_switch,
	  { "prev_pid", "prev_state", "next_pid", "prev_comm" },
	  .required = true },
	{ "sched/sched_waking", on_waking, { "pid" }, .required = true },
	{ "sched/sched_wakeup_new", on_waking, { "pid" }, .required = true },
	{ "irq/irq_handler_entry", on_irq, { "irq" }, .required = true },
	{ "irq/irq_handler_exit", on_leave, .required = true },
	{ "irq/softirq_entry", on_softirq, { "vec" }, .required = true },
	{ "irq/softirq_exit", on_leave, .required = true },
	{ "timer/hrtimer_expire_entry", on_timer, { "function" }, .required = true },
	{ "timer/hrtimer_expire_exit", on_leave, .required = true },
	{ "timer/timer_expire_entry", on_timer, { "function" }, .required = true },
	{ "timer/timer_expire_exit", on_leave, .required = true },
	{ "workqueue/workqueue_execute_start", on_work, { "function" }, .required = true },
	{ "task/task_newtask", on_new_task, { "pid", "comm", "clone_flags" }, .required = true },
	{ "task/task_rename", on_rename, { "pid", "newcomm" }, .required = true },
	{ "cgroup/cgroup_attach_task", on_cgroup, .fields = { "pid", "dst_root", "dst_path" } },
	{ "sched/sched_wake_idle_without_ipi", on_kick, .fields = { "cpu" } },
	{ "irq_vectors/local_timer_entry", on_vector, .argument = PP_ENTRY_TIMER },
	{ "irq_vectors/reschedule_entry", on_vector, .argument = PP_ENTRY_RESCHEDULE },
	{ "irq_vectors/call_function_entry", on_vector, .argument = PP_ENTRY_CALL },
	{ "irq_vectors/call_function_single_entry", on_vector, .argument = PP_ENTRY_CALL },
	{ "irq_vectors/irq_work_entry", on_vector, .argument = PP_ENTRY_IRQ_WORK },
	{ "irq_vectors/x86_platform_ipi_entry", on_vector, .argument = PP_ENTRY_PLATFORM },
	{ "irq_vectors/thermal_apic_entry", on_vector, .argument = PP_ENTRY_THERMAL },
};

static void on_interrupted(void *context, int number, uint64_t count)
{
	struct wake_perf *self = context;
	struct cpu *cpu = &self->cpus[number];

	reducer_forget(&cpu->reducer, cpu->now);
	cpu->watched_since = 0;
	pp_trace_lost(&self->trace, count);
}

static void on_began(void *context, int number, uint64_t time)
{
	struct wake_perf *self = context;

	self->cpus[number].watched_since = time;
}

static int probe(struct pp_host *host)
{
	struct wake_perf *self = host->state;
	struct pp_tracer_config config = {
		.tracepoints = tracepoints,
		.count = ARRAY_SIZE(tracepoints),
		.ring_bytes = RING_BYTES,
		.context = self,
		.interrupted = on_interrupted,
		.began = on_began,
	};

	if (pp_trace_init(&self->trace, host, name_function))
		return -1;
	tasks_init(&self->tasks, host);
	self->cpus = xcalloc(self->trace.cpus.end, sizeof(*self->cpus));
	for (int i = 0; i < self->trace.cpus.end; i++)
		self->cpus[i] = (struct cpu){ .plugin = self, .number = i };
	self->tracer = pp_tracer_new(host, &config);
	return self->tracer ? 0 : -1;
}

static int start(struct pp_host *host)
{
	struct wake_perf *self = host->state;
	struct pp_record note = {
		.kind = PP_RECORD_NOTE,
		.name = "The kernel hides its symbols (kernel.kptr_restrict), so its timers have "
			"no names and the scheduler tick is not told from them.",
	};

	kallsyms_load(&self->symbols);
	if (!self->symbols.count)
		host->emit(host, &note);
	return pp_tracer_start(self->tracer);
}

static void drain(struct pp_host *host, const struct pp_moment *checkpoint)
{
	struct wake_perf *self = host->state;

	pp_tracer_drain(self->tracer, checkpoint);
	if (!checkpoint)
		return;
	pp_for_each_cpu(cpu, &self->trace.cpus)
		pp_trace_checkpoint(&self->trace, cpu, &self->cpus[cpu].reducer,
				    pp_cpus_has(pp_tracer_online(self->tracer), cpu), checkpoint);
}

static void stop(struct pp_host *host)
{
	struct wake_perf *self = host->state;

	pp_tracer_free(self->tracer);
	kallsyms_release(&self->symbols);
	tasks_release(&self->tasks);
	free(self->cpus);
	pp_trace_release(&self->trace);
}

PP_PLUGIN(.name = "wake-perf", .provides = "wakeups",
	  .types = PP_COLLECT_SLEEP | PP_COLLECT_ENERGY | PP_COLLECT_HOTSPOTS,
	  .flags = PP_PLUGIN_EXCLUSIVE, .priority = 80, .state_size = sizeof(struct wake_perf),
	  .probe = probe, .start = start, .drain = drain, .stop = stop);
