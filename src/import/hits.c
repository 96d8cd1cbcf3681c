// SPDX-License-Identifier: GPL-2.0-only
#include "import/hits.h"

#include <inttypes.h>
#include <sched.h>

/* How sched_switch reports a dead thread and a zombie. */
#define STATE_EXITED 0x30

#define POWER_FIELDS { "state", "cpu_id" }, .patterns = { "state=%0 cpu_id=%1" }
#define WAKE_FIELDS                                                                    \
	{ "pid" }, { "comm" },                                                         \
		.patterns = { "comm=%A pid=%0 prio=%_ target_cpu=", "%A:%0 [%_] CPU:", \
			      "comm=%A pid=%0 prio=%_ success=", "%A:%0 [%_]%?CPU:",   \
			      "comm=%A pid=%0 " }
#define TIMER_FIELDS .texts = { "function" }, .patterns = { "%?function=%F" }

const struct tracepoint tracepoints[TRACEPOINT_COUNT] = {
	[TRACEPOINT_IDLE] = { "cpu_idle", EVENT_IDLE, POWER_FIELDS },
	[TRACEPOINT_SWITCH] = { "sched_switch",
				EVENT_SWITCH,
				{ "prev_pid", "next_pid", "prev_state" },
				{ "prev_comm", "next_comm" },
				{ "prev_comm=%A prev_pid=%0 prev_prio=%_ prev_state=%S "
				  "next_comm=%B "
				  "next_pid=%1 next_prio=",
				  "%A:%0 [%_] %S %B:%1 [" } },
	[TRACEPOINT_WAKING] = { "sched_waking", EVENT_WAKING, WAKE_FIELDS },
	[TRACEPOINT_WAKEUP] = { "sched_wakeup", EVENT_WAKEUP, WAKE_FIELDS },
	[TRACEPOINT_WAKEUP_NEW] = { "sched_wakeup_new", EVENT_WAKEUP_NEW, WAKE_FIELDS },
	[TRACEPOINT_FREQUENCY] = { "cpu_frequency", EVENT_FREQUENCY, POWER_FIELDS },
	[TRACEPOINT_IRQ] = { "irq_handler_entry",
			     EVENT_IRQ,
			     { "irq" },
			     { "name" },
			     { "irq=%0 name=%A" } },
	[TRACEPOINT_IRQ_EXIT] = { "irq_handler_exit", .kind = EVENT_IRQ_EXIT },
	[TRACEPOINT_SOFTIRQ] = { "softirq_entry",
				 EVENT_SOFTIRQ,
				 { "vec" },
				 .patterns = { "vec=%0" } },
	[TRACEPOINT_SOFTIRQ_EXIT] = { "softirq_exit", .kind = EVENT_SOFTIRQ_EXIT },
	[TRACEPOINT_HRTIMER] = { "hrtimer_expire_entry", EVENT_HRTIMER, TIMER_FIELDS },
	[TRACEPOINT_HRTIMER_EXIT] = { "hrtimer_expire_exit", .kind = EVENT_HRTIMER_EXIT },
	[TRACEPOINT_TIMER] = { "timer_expire_entry", EVENT_TIMER, TIMER_FIELDS },
	[TRACEPOINT_TIMER_EXIT] = { "timer_expire_exit", .kind = EVENT_TIMER_EXIT },
	[TRACEPOINT_WORK] = { "workqueue_execute_start", EVENT_WORK, .texts = { "function" },
			      .patterns = { "%?function %F" } },
	[TRACEPOINT_NEW_TASK] = { "task_newtask",
				  EVENT_BORN,
				  { "pid", "clone_flags" },
				  { "comm" },
				  { "pid=%0 comm=%A clone_flags=%X oom_score_adj=" } },
	/* Some kernels leave the renamed thread out; it is nearly always the running one. */
	[TRACEPOINT_RENAME] = { "task_rename",
				EVENT_NAME,
				{ "pid" },
				{ "newcomm" },
				{ "pid=%0 oldcomm=%?newcomm=%A oom_score_adj=",
				  "oldcomm=%?newcomm=%A oom_score_adj=" } },
	[TRACEPOINT_KICK] = { "sched_wake_idle_without_ipi",
			      EVENT_KICK,
			      { "cpu" },
			      .patterns = { "cpu=%0" } },
	[TRACEPOINT_IPI] = { "ipi_entry", EVENT_IPI, .texts = { "reason" },
			     .patterns = { "(%A)" } },
	[TRACEPOINT_SUSPEND] = { "suspend_resume",
				 EVENT_EDGE,
				 { "start" },
				 { "action" },
				 { "%A[%_] %B" } },
	/* What was written to trace_marker. trace-cmd prints the first name, and then the second.
	 */
	[TRACEPOINT_PRINT] = { "print", EVENT_KINDS, .texts = { "buf" }, .patterns = { "%?: %A" } },
	[TRACEPOINT_MARK_WRITE] = { "tracing_mark_write", EVENT_KINDS, .patterns = { "%A" } },
	[TRACEPOINT_LOCAL_TIMER] = { "local_timer_entry", EVENT_VECTOR, .entry = PP_ENTRY_TIMER },
	[TRACEPOINT_RESCHEDULE] = { "reschedule_entry", EVENT_VECTOR,
				    .entry = PP_ENTRY_RESCHEDULE },
	[TRACEPOINT_CALL] = { "call_function_entry", EVENT_VECTOR, .entry = PP_ENTRY_CALL },
	[TRACEPOINT_CALL_SINGLE] = { "call_function_single_entry", EVENT_VECTOR,
				     .entry = PP_ENTRY_CALL },
	[TRACEPOINT_IRQ_WORK] = { "irq_work_entry", EVENT_VECTOR, .entry = PP_ENTRY_IRQ_WORK },
	[TRACEPOINT_PLATFORM] = { "x86_platform_ipi_entry", EVENT_VECTOR,
				  .entry = PP_ENTRY_PLATFORM },
	[TRACEPOINT_THERMAL] = { "thermal_apic_entry", EVENT_VECTOR, .entry = PP_ENTRY_THERMAL },
};

const struct tracepoint *tracepoint_named(struct bytes name)
{
	for (size_t i = 0; i < ARRAY_SIZE(tracepoints); i++)
		if (bytes_are(name, tracepoints[i].name))
			return &tracepoints[i];
	return NULL;
}

static bool is_tid(struct draft *draft, uint64_t tid)
{
	return tid < MAX_TID ||
	       draft_fail(draft, "no kernel has a thread numbered %" PRId64, (int64_t)tid);
}

/* Either event belongs to the CPU that it names, which need not be the one that it fired on. */
static bool read_power(struct draft *draft, const struct hit *hit, struct event *event)
{
	uint64_t state = hit->number[0];

	if (!draft_cpu_exists(draft, hit->number[1]))
		return false;
	event->cpu = hit->number[1];
	if (event->kind == EVENT_FREQUENCY)
		return state <= UINT32_MAX || draft_fail(draft, "the frequency is out of range");
	event->tid = 0;
	if (state < PP_MAX_IDLE_STATES)
		draft->cpus[event->cpu].states |= 1U << state;
	return state < PP_MAX_IDLE_STATES || state == IDLE_EXIT || state == UINT64_MAX ||
	       draft_fail(draft, "there is an idle state %" PRId64 ", and the limit is %d states",
			  (int64_t)state, PP_MAX_IDLE_STATES);
}

static bool read_switch(struct draft *draft, const struct hit *hit, struct event *event)
{
	if (!is_tid(draft, hit->number[1]) ||
	    (hit->number[0] != TID_UNKNOWN && !is_tid(draft, hit->number[0])))
		return false;
	event->tid = hit->number[0];
	event->a = hit->number[1];
	event->b = hit->number[2] & STATE_EXITED;
	if (event->tid != TID_UNKNOWN)
		draft_name(draft, hit->time, event->tid, hit->text[0]);
	draft_name(draft, hit->time, event->a, hit->text[1]);
	return true;
}

/* One that the kernel could not name is an address, which is no part of a result. */
static uint32_t function_of(struct draft *draft, struct bytes name)
{
	if (!bytes_size(name) || bytes_start_with(name, "0x")) {
		draft->has_unnamed_functions = true;
		name = bytes_of("");
	}
	return texts_intern(&draft->texts, name);
}

static enum pp_entry entry_of_ipi(struct bytes reason)
{
	if (bytes_start_with(reason, "Rescheduling"))
		return PP_ENTRY_RESCHEDULE;
	if (bytes_start_with(reason, "Timer broadcast"))
		return PP_ENTRY_TIMER;
	return bytes_start_with(reason, "IRQ work") ? PP_ENTRY_IRQ_WORK : PP_ENTRY_CALL;
}

/* The clocks of some traces go on during a suspend, which is not measured. */
static bool read_suspend(const struct hit *hit, struct event *event)
{
	bool begins = hit->number[0] || bytes_are(hit->text[1], "begin");

	event->a = begins ? PP_EDGE_PAUSE : PP_EDGE_RESUME;
	return bytes_are(hit->text[0], "machine_suspend");
}

/* devlib writes each CPU's frequency as tracing starts and stops, and atrace the calendar. */
static void read_marker(struct draft *draft, const struct hit *hit)
{
	struct hit frequency = { TRACEPOINT_FREQUENCY, .time = hit->time };
	struct bytes text = hit->text[0];
	uint64_t ms;

	if (bytes_skip(&text, "trace_event_clock_sync: realtime_ts=") && bytes_decimal(&text, &ms))
		draft->realtime_offset = ms * NS_PER_MS - hit->time;
	else if ((bytes_skip(&text, "cpu_frequency_devlib:") ||
		  bytes_skip(&text, "cpu_frequency:")) &&
		 bytes_skip_past(&text, "state=") && bytes_decimal(&text, &frequency.number[0]) &&
		 bytes_skip(&text, " cpu_id=") && bytes_decimal(&text, &frequency.number[1]))
		hit_add(draft, &frequency);
}

/* Returns whether the event is wanted. */
static bool read_fields(struct draft *draft, const struct hit *hit, struct event *event)
{
	switch (event->kind) {
	case EVENT_IDLE:
	case EVENT_FREQUENCY:
		return read_power(draft, hit, event);
	case EVENT_SWITCH:
		return read_switch(draft, hit, event);
	case EVENT_WAKING:
	case EVENT_WAKEUP:
	case EVENT_WAKEUP_NEW:
		draft->has_contexts |= hit->context != CONTEXT_UNKNOWN;
		if (!is_tid(draft, hit->number[0]))
			return false;
		draft_name(draft, hit->time, event->a, hit->text[0]);
		return event->a;
	case EVENT_IRQ:
		event->b = texts_intern(&draft->texts, hit->text[0]);
		return true;
	case EVENT_HRTIMER:
	case EVENT_TIMER:
	case EVENT_WORK:
		event->a = function_of(draft, hit->text[0]);
		return true;
	case EVENT_VECTOR:
		draft->is_x86 = true;
		event->a = tracepoints[hit->id].entry;
		return true;
	case EVENT_IPI:
		event->a = entry_of_ipi(hit->text[0]);
		return true;
	case EVENT_EDGE:
		return read_suspend(hit, event);
	case EVENT_BORN:
		event->b = hit->number[1] & CLONE_THREAD;
		if (event->a && is_tid(draft, hit->number[0]) && is_tid(draft, hit->tid)) {
			draft_add(draft, *event);
			draft_rename(draft, hit->time, event->a, hit->text[0]);
		}
		return false;
	case EVENT_NAME:
		if (is_tid(draft, hit->number[0] ?: hit->tid))
			draft_name(draft, hit->time, hit->number[0] ?: hit->tid, hit->text[0]);
		return false;
	case EVENT_KINDS:
		read_marker(draft, hit);
		return false;
	default:
		return true;
	}
}

void hit_add(struct draft *draft, const struct hit *hit)
{
	/* perf has -1 for a thread that is being reaped. */
	struct event event = { .time = hit->time,
			       .tid = hit->tid < MAX_TID ? hit->tid : TID_UNKNOWN,
			       .cpu = hit->cpu,
			       .kind = tracepoints[hit->id].kind,
			       .context = hit->context,
			       .rank = hit->rank,
			       .a = hit->number[0] };

	if (hit_is_needless(draft, hit) || !read_fields(draft, hit, &event))
		return;
	draft->cpus[event.cpu].kinds |= KIND_BIT(event.kind);
	draft_add(draft, event);
}
