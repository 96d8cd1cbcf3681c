// SPDX-License-Identifier: GPL-2.0-only
/* Feeds the reducer, and makes up for the tracepoints that a trace was recorded without. */
#include "import/replay.h"
#include "sdk/reducer.h"

/* Before Linux 5.9, a driver that falls back on the default idle reports state 1 within this. */
#define NESTED_IDLE_NS (10 * NS_PER_US)
/* A CPU that is in the idle task for so long, and says nothing, is offline or not traced. */
#define SILENT_NS NS_PER_S
/* For so long, nothing is recorded of a sleep, in case its exit proves to be missing. */
#define DOUBTED_NS (60 * NS_PER_S)

struct replay_cpu {
	struct pp_reducer reducer;
	struct pp_event event;
	struct replay *replay;
	uint16_t number;
	bool has_idle, has_switches;
	bool seen_idle, nested, unseen;
	uint64_t now, last_sleep, last_run;
	uint64_t khz, khz_since;
	const struct draft_cause *cause; /* of the exit that comes next */
};

REDUCER_INLINE __u64 reducer_now(struct pp_reducer *cpu)
{
	return container_of(cpu, struct replay_cpu, reducer)->now;
}

REDUCER_INLINE struct pp_event *reducer_reserve(struct pp_reducer *cpu)
{
	return &container_of(cpu, struct replay_cpu, reducer)->event;
}

REDUCER_INLINE void reducer_commit(struct pp_reducer *cpu)
{
	struct replay_cpu *owner = container_of(cpu, struct replay_cpu, reducer);

	pp_trace_event(&owner->replay->trace, owner->number, &owner->event);
}

REDUCER_INLINE struct pp_waker *reducer_slot(struct pp_reducer *cpu, __u32 tid)
{
	return &container_of(cpu, struct replay_cpu, reducer)->replay->slots[tid % PP_WAKE_SLOTS];
}

static bool is_traced(const struct replay_cpu *cpu)
{
	return cpu->has_idle || cpu->has_switches;
}

/* Without cpu_idle, the reducer's "sleep" is the idle task's time: no state, and no wake-up. */
static void emit(struct pp_host *host, const struct pp_record *record)
{
	struct replay *replay = container_of(host, struct replay, host);
	const struct replay_cpu *cpu = &replay->cpus[record->cpu];
	struct pp_record span = { .cpu = record->cpu,
				  .start = record->start,
				  .time = record->time };

	if (record->kind == PP_RECORD_SLEEP && !cpu->has_idle) {
		span.kind = PP_RECORD_CPU_GAP;
		if (!draft_has(replay->draft, EVENT_IDLE)) {
			span.kind = PP_RECORD_SLEEP;
			span.sleep.flags = PP_SPAN_OPEN;
		}
		replay_emit(replay, span);
	} else if (record->kind == PP_RECORD_CPU_GAP && !is_traced(cpu)) {
		return;
	} else if (record->start) {
		replay->sink->record(replay->sink, record);
	} else {
		replay_emit(replay, *record);
	}
}

static const char *name_function(struct pp_trace *trace, uint64_t text)
{
	return texts_get(&container_of(trace, struct replay, trace)->draft->texts, text);
}

static void name_irq(struct replay *replay, uint32_t irq, uint32_t name)
{
	uint32_t *known = pairs_value(&replay->irq_names, irq, 0);

	if (*known || !name)
		return;
	*known = name;
	replay_emit(replay, (struct pp_record){ PP_RECORD_IRQ, .irq.id = irq,
						.name = texts_get(&replay->draft->texts, name) });
}

static void emit_frequency(struct replay_cpu *cpu, uint64_t time)
{
	if (cpu->khz && cpu->khz_since < time)
		replay_emit(cpu->replay,
			    (struct pp_record){ PP_RECORD_FREQUENCY, cpu->number, cpu->khz_since,
						time, .frequency.khz = cpu->khz });
	cpu->khz_since = MAX(cpu->khz_since, time);
}

static void forget(struct replay_cpu *cpu)
{
	struct pp_reducer *reducer = &cpu->reducer;
	bool had_gap = reducer->gap_start;

	if (!reducer->run_start)
		return;
	reducer_forget(reducer, cpu->now);
	/* This says that the CPU was busy from its last sleep until the gap. */
	if (!had_gap && is_traced(cpu))
		replay_emit(cpu->replay, (struct pp_record){ PP_RECORD_RUN, cpu->number,
							     .time = reducer->gap_start,
							     .run.flags = PP_SPAN_OPEN });
}

/* Making room for a span ends the gap before it. */
static void prime(struct replay_cpu *cpu, uint32_t tid)
{
	reducer_prime(&cpu->reducer, tid, cpu->now);
	reducer_reserve_span(&cpu->reducer, cpu->now);
}

static void forget_if_silent(struct replay_cpu *cpu, uint64_t time)
{
	if (time > cpu->now + SILENT_NS && cpu->has_switches && !cpu->reducer.tid &&
	    cpu->reducer.phase != PP_PHASE_ASLEEP)
		forget(cpu);
}

/* Spans are told apart by their starts, which a trace in microseconds can repeat. */
static void begin_span(struct replay_cpu *cpu, uint64_t *last_start)
{
	*last_start = cpu->now = MAX(cpu->now, *last_start + 1);
}

/* Every tracepoint tells the time and the running thread. Returns that thread. */
static uint32_t arrive(struct replay_cpu *cpu, const struct event *event, uint64_t time)
{
	struct pp_reducer *reducer = &cpu->reducer;
	uint32_t tid = event->tid == TID_UNKNOWN ? reducer->tid : event->tid;

	forget_if_silent(cpu, time);
	/* Without cpu_idle, a switch that went unseen may hide any amount of idle time. */
	if (tid != reducer->tid && cpu->has_switches && !cpu->has_idle && reducer->run_start) {
		cpu->replay->unpaired++;
		forget(cpu);
	}
	cpu->now = MAX(cpu->now, time);
	threads_see(cpu->replay, tid, time);
	if (!reducer->run_start && (event->tid != TID_UNKNOWN || event->kind == EVENT_SWITCH))
		prime(cpu, cpu->has_switches ? tid : 0);
	if (cpu->has_switches)
		reducer_running(reducer, tid);
	else if (tid)
		reducer->closed = true;
	return tid;
}

/* Ends the sleep, with the evidence that the file has for this moment if there is any. */
static void wake(struct replay_cpu *cpu)
{
	struct pp_event *sleep = &cpu->reducer.sleep, span;
	const struct draft_cause *cause = cpu->cause;

	reducer_idle_exit(&cpu->reducer);
	if (!cause || cpu->reducer.phase != PP_PHASE_WOKE)
		return;
	span = *sleep;
	*sleep = cause->sleep;
	sleep->start = span.start;
	sleep->end = span.end;
	sleep->state = span.state;
	threads_see(cpu->replay, sleep->tid, cpu->now);
	if (sleep->origin == PP_ORIGIN_TASK)
		threads_see(cpu->replay, sleep->origin_id, cpu->now);
	name_irq(cpu->replay, sleep->irq, cause->irq_name);
	name_irq(cpu->replay, sleep->origin_id, cause->origin_irq_name);
	reducer_emit_sleep(&cpu->reducer);
	cpu->cause = NULL;
}

static void on_idle(struct replay_cpu *cpu, uint32_t state)
{
	struct pp_reducer *reducer = &cpu->reducer;
	bool asleep = reducer->phase == PP_PHASE_ASLEEP;

	if (state == IDLE_EXIT) {
		if (!cpu->seen_idle)
			cpu->replay->began_asleep++;
		else if (!asleep && !cpu->nested)
			cpu->replay->unpaired++;
		cpu->nested &= asleep;
		wake(cpu);
	} else if (asleep && state == 1 && cpu->now - reducer->sleep.start < NESTED_IDLE_NS) {
		cpu->nested = true;
	} else {
		/* The exit is missing, so that sleep's length is not known. */
		if (asleep) {
			cpu->replay->unpaired++;
			forget(cpu);
		}
		cpu->nested = false;
		begin_span(cpu, &cpu->last_sleep);
		if (!reducer->run_start)
			prime(cpu, 0);
		reducer_idle_enter(reducer, state);
	}
	cpu->seen_idle = true;
}

static void on_switch(struct replay_cpu *cpu, uint32_t prev, const struct event *event)
{
	struct pp_reducer *reducer = &cpu->reducer;

	if (cpu->has_idle && reducer->phase == PP_PHASE_ASLEEP) {
		cpu->replay->unpaired++;
		if (prev) {
			forget(cpu);
			prime(cpu, prev);
		}
	}
	threads_see(cpu->replay, event->a, cpu->now);
	begin_span(cpu, &cpu->last_run);
	reducer_switch(reducer, prev, event->b, event->a);
	if (!event->a && !cpu->has_idle)
		reducer_idle_enter(reducer, 0);
}

static void on_waking(struct replay_cpu *cpu, uint32_t waker, const struct event *event)
{
	struct pp_reducer *reducer = &cpu->reducer;
	bool by_task = waker && event->context != CONTEXT_INTERRUPT;
	bool outside_handlers = !reducer->depth;

	if (event->a == waker)
		return;
	threads_see(cpu->replay, event->a, cpu->now);
	/* The handler may not be traced, and still a thread that it interrupted is no waker. */
	if (outside_handlers)
		reducer_push(reducer, by_task ? PP_ORIGIN_TASK : PP_ORIGIN_NONE,
			     by_task ? waker : 0);
	reducer_waking(reducer, event->a);
	if (outside_handlers)
		reducer_leave(reducer);
}

static void on_handler(struct replay_cpu *cpu, const struct event *event)
{
	const struct draft *draft = cpu->replay->draft;
	const char *callback;

	if (event->kind == EVENT_IRQ) {
		name_irq(cpu->replay, event->a, event->b);
		reducer_irq(&cpu->reducer, event->a);
	} else if (event->kind == EVENT_SOFTIRQ) {
		reducer_softirq(&cpu->reducer, event->a);
	} else {
		callback = texts_get(&draft->texts, event->a);
		reducer_timer(&cpu->reducer, event->a,
			      starts_with(callback, REDUCER_TICK_PREFIX) ||
				      starts_with(callback, REDUCER_NOHZ_TICK_PREFIX));
	}
	if (!draft_has(draft, event->kind + 1))
		reducer_leave(&cpu->reducer);
}

static void on_tracepoint(struct replay_cpu *cpu, const struct event *event, uint64_t time)
{
	const struct draft *draft = cpu->replay->draft;
	uint32_t tid = arrive(cpu, event, time);

	switch (event->kind) {
	case EVENT_IDLE:
		on_idle(cpu, event->a);
		break;
	case EVENT_SWITCH:
		on_switch(cpu, tid, event);
		break;
	case EVENT_WAKEUP:
		if (!draft_has(draft, EVENT_WAKING))
			on_waking(cpu, tid, event);
		break;
	case EVENT_WAKING:
	case EVENT_WAKEUP_NEW:
		on_waking(cpu, tid, event);
		break;
	case EVENT_KICK:
		if (event->a < draft->cpu_end)
			reducer_kick(&cpu->replay->cpus[event->a].reducer);
		break;
	case EVENT_IPI:
	case EVENT_VECTOR:
		/* Since Linux 5.10, Arm's IPIs are inside a numbered line's handler. */
		if (event->kind == EVENT_VECTOR || !cpu->reducer.depth)
			reducer_interrupt(&cpu->reducer, event->a, 0);
		break;
	case EVENT_WORK:
		reducer_work(&cpu->reducer, event->a);
		break;
	case EVENT_IRQ:
	case EVENT_SOFTIRQ:
	case EVENT_HRTIMER:
	case EVENT_TIMER:
		on_handler(cpu, event);
		break;
	default:
		if (draft_has(draft, event->kind - 1))
			reducer_leave(&cpu->reducer);
	}
}

static void checkpoint(struct replay_cpu *cpu, uint64_t time, bool is_edge)
{
	bool offline = !cpu->reducer.run_start && cpu->reducer.gap_tid == PP_TID_OFFLINE;

	forget_if_silent(cpu, time);
	pp_trace_checkpoint(&cpu->replay->trace, cpu->number, &cpu->reducer, !offline,
			    &(struct pp_moment){ .time = time, .edge = is_edge });
}

/* Unlike after a loss, all is known up to the start of such a stretch. */
static void on_unseen(struct replay_cpu *cpu, enum unseen what, uint64_t time)
{
	cpu->now = MAX(cpu->now, time);
	if (cpu->cause)
		wake(cpu);
	if (what == UNSEEN_ENDS && cpu->unseen) {
		checkpoint(cpu, time, true);
		cpu->reducer.gap_start = 0;
		reducer_prime(&cpu->reducer, 0, time);
	} else if (what != UNSEEN_ENDS) {
		checkpoint(cpu, time, true);
		reducer_prime(&cpu->reducer, 0, 0);
		cpu->reducer.gap_start = time;
		cpu->reducer.gap_tid = what == UNSEEN_OFFLINE ? PP_TID_OFFLINE : 0;
	}
	cpu->unseen = what != UNSEEN_ENDS;
}

static void on_lost(struct replay_cpu *cpu, uint64_t count, uint64_t time)
{
	struct replay *replay = cpu->replay;

	cpu->now = MAX(cpu->now, time);
	forget(cpu);
	emit_frequency(cpu, time);
	cpu->khz = 0;
	replay_emit(replay, (struct pp_record){ PP_RECORD_LOST, .time = MAX(time, replay->begin),
						.lost.count = count });
}

void cpus_take(struct replay *replay, const struct event *event, uint64_t time)
{
	struct replay_cpu *cpu = &replay->cpus[event->cpu];

	if (event->kind <= EVENT_LAST_ON_CPU) {
		if (!cpu->unseen || event->kind == EVENT_WAKEUP)
			on_tracepoint(cpu, event, time);
	} else if (event->kind == EVENT_FREQUENCY) {
		emit_frequency(cpu, time);
		cpu->khz = event->a;
	} else if (event->kind == EVENT_LOST) {
		on_lost(cpu, event->value, time);
	} else if (event->kind == EVENT_UNSEEN) {
		on_unseen(cpu, event->a, time);
	} else {
		cpu->cause = &replay->draft->causes[event->a];
	}
}

void cpus_begin(struct replay *replay)
{
	const struct draft *draft = replay->draft;

	replay->host.emit = emit;
	pp_trace_init_imported(&replay->trace, &replay->host, name_function, draft->cpu_end);
	replay->slots = xcalloc(PP_WAKE_SLOTS, sizeof(*replay->slots));
	replay->cpus = xcalloc(draft->cpu_end, sizeof(*replay->cpus));
	for (unsigned int i = 0; i < draft->cpu_end; i++)
		replay->cpus[i] = (struct replay_cpu){
			.reducer.gap_start = draft->first + replay->shift,
			.replay = replay,
			.number = i,
			.has_idle = draft->cpus[i].kinds & KIND_BIT(EVENT_IDLE),
			.has_switches = draft->cpus[i].kinds & KIND_BIT(EVENT_SWITCH),
		};
}

uint64_t cpus_checkpoint(struct replay *replay, uint64_t time)
{
	uint64_t whole_until = time;

	for (unsigned int i = 0; i < replay->draft->cpu_end; i++) {
		struct replay_cpu *cpu = &replay->cpus[i];
		uint64_t asleep_since = cpu->reducer.sleep.start;

		emit_frequency(cpu, time);
		if (cpu->reducer.phase == PP_PHASE_ASLEEP && time < asleep_since + DOUBTED_NS)
			whole_until = MIN(whole_until, asleep_since);
		else if (is_traced(cpu))
			checkpoint(cpu, time, false);
	}
	return whole_until;
}

void cpus_end(struct replay *replay, uint64_t time)
{
	for (unsigned int i = 0; i < replay->draft->cpu_end; i++) {
		if (is_traced(&replay->cpus[i]))
			checkpoint(&replay->cpus[i], time, true);
		emit_frequency(&replay->cpus[i], time);
	}
	/* These threads were woken, and had not been seen to run by the end. */
	for (size_t i = 0; i < PP_WAKE_SLOTS; i++)
		if (replay->slots[i].tid)
			replay_emit(replay, (struct pp_record){ PP_RECORD_WAKE, .time = time - 1,
								.wake.tid = replay->slots[i].tid });
	pp_trace_release(&replay->trace);
	pairs_release(&replay->irq_names);
	free(replay->slots);
	free(replay->cpus);
}
