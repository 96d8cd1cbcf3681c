/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The reducer: turns one CPU's trace events into one event per sleep and one per run of a thread.
 * It is freestanding, so that the same rules are compiled into BPF, the driver and user space.
 *
 * The includer defines the four hooks declared below. The functions that emit (idle_enter, switch,
 * running and waking) run with interrupts off and never nest. The others can be interrupted by
 * them.
 */
#ifndef SDK_REDUCER_H
#define SDK_REDUCER_H

#include "sdk/reducer_state.h"

#define REDUCER_INLINE static inline __attribute__((always_inline))
/* Keeps the usual path short and straight: after a sleep, no cache or predictor is warm. */
#define RARELY(condition) __builtin_expect(!!(condition), 0)

REDUCER_INLINE __u64 reducer_now(struct pp_reducer *cpu);
/* Room for one event, or NULL if the buffer is full. */
REDUCER_INLINE struct pp_event *reducer_reserve(struct pp_reducer *cpu);
REDUCER_INLINE void reducer_commit(struct pp_reducer *cpu);
/* The entry for "tid" in a table of PP_WAKE_SLOTS that all CPUs share. */
REDUCER_INLINE struct pp_waker *reducer_slot(struct pp_reducer *cpu, __u32 tid);

/* From include/linux/interrupt.h; unchanged since Linux 2.6.32. */
enum {
	REDUCER_SOFTIRQ_NET = 1 << 2 | 1 << 3,
	REDUCER_SOFTIRQ_DEVICE = 1 << 0 | REDUCER_SOFTIRQ_NET | 1 << 4 | 1 << 5 | 1 << 6,
};

/* Makes what came before visible to a reader on another CPU before what comes after. */
REDUCER_INLINE void reducer_advance(__u32 *counter)
{
	asm volatile("" ::: "memory");
#if defined(__KERNEL__)
	smp_store_release(counter, *counter + 1);
	smp_wmb();
#elif defined(REDUCER_WEAK_ORDERING)
	__sync_lock_test_and_set(counter, *counter + 1);
#else
	++*counter;
#endif
	asm volatile("" ::: "memory");
}

REDUCER_INLINE void reducer_open_gap(struct pp_reducer *cpu, __u64 start, __u32 tid)
{
	cpu->gap_tid = cpu->gap_start ? 0 : tid;
	if (!cpu->gap_start)
		cpu->gap_start = start;
}

/* Room for an event that covers time from "start", after the gap that may lie before it. */
REDUCER_INLINE struct pp_event *reducer_reserve_span(struct pp_reducer *cpu, __u64 start)
{
	struct pp_event *event = reducer_reserve(cpu);

	if (RARELY(event && cpu->gap_start)) {
		event->kind = PP_EVENT_GAP;
		event->start = cpu->gap_start;
		event->end = start;
		event->tid = cpu->gap_tid;
		cpu->gap_start = 0;
		reducer_commit(cpu);
		event = reducer_reserve(cpu);
	}
	if (RARELY(!event)) {
		cpu->lost++;
		reducer_open_gap(cpu, start, 0);
	}
	return event;
}

REDUCER_INLINE void reducer_emit_sleep(struct pp_reducer *cpu)
{
	struct pp_event *event = reducer_reserve_span(cpu, cpu->sleep.start);

	if (event) {
		*event = cpu->sleep;
		reducer_commit(cpu);
	}
	cpu->phase = PP_PHASE_AWAKE;
}

REDUCER_INLINE void reducer_emit_run(struct pp_reducer *cpu, __u32 tid, __u8 flags, __u64 end)
{
	struct pp_event *event = reducer_reserve_span(cpu, cpu->run_start);

	if (!event)
		return;
	event->kind = PP_EVENT_RUN;
	event->start = cpu->run_start;
	event->end = end;
	event->tid = tid;
	event->flags = flags;
	reducer_commit(cpu);
}

REDUCER_INLINE void reducer_emit_wake(struct pp_reducer *cpu, __u32 tid)
{
	struct pp_event *event = reducer_reserve(cpu);

	if (!event) {
		cpu->lost++;
		return;
	}
	event->kind = PP_EVENT_WAKE;
	event->start = event->end = reducer_now(cpu);
	event->tid = tid;
	reducer_commit(cpu);
}

/* Tracepoints do not fire on a CPU that is going offline, nor for threads that a sandbox hides. */
REDUCER_INLINE void reducer_missed_switch(struct pp_reducer *cpu)
{
	if (cpu->run_flags & PP_SPAN_WOKEN)
		reducer_emit_wake(cpu, cpu->tid);
	cpu->run_flags = 0;
	reducer_open_gap(cpu, cpu->run_start, cpu->tid);
}

/* The run passes to "tid" if that is not who we thought: after a missed switch, or an exec. */
REDUCER_INLINE void reducer_running(struct pp_reducer *cpu, __u32 tid)
{
	if (!RARELY(tid != cpu->tid && tid && cpu->tid))
		return;
	if (cpu->run_flags & PP_SPAN_WOKEN)
		reducer_emit_wake(cpu, cpu->tid);
	cpu->run_flags = 0;
	cpu->tid = tid;
}

/* Starts afresh, knowing only that "tid" has been running since "since". */
REDUCER_INLINE void reducer_prime(struct pp_reducer *cpu, __u32 tid, __u64 since)
{
	reducer_advance(&cpu->sequence);
	cpu->phase = PP_PHASE_AWAKE;
	cpu->tid = tid;
	cpu->run_start = since;
	cpu->run_flags = 0;
	cpu->depth = 0;
	reducer_advance(&cpu->sequence);
}

/* Events after "since" were dropped. Nothing is known until the CPU is primed again. */
REDUCER_INLINE void reducer_forget(struct pp_reducer *cpu, __u64 since)
{
	if (cpu->phase == PP_PHASE_ASLEEP)
		since = cpu->sleep.start;
	else if (cpu->phase != PP_PHASE_AWAKE)
		reducer_emit_sleep(cpu);
	if (cpu->run_start && cpu->tid)
		reducer_emit_run(cpu, cpu->tid, cpu->run_flags, since);
	reducer_open_gap(cpu, since, 0);
	reducer_prime(cpu, 0, 0);
}

/* Whether what happens now can still be what woke the CPU. */
REDUCER_INLINE bool reducer_attributing(const struct pp_reducer *cpu)
{
	return (cpu->phase == PP_PHASE_ASLEEP || cpu->phase == PP_PHASE_WOKE) && !cpu->closed;
}

REDUCER_INLINE void reducer_idle_enter(struct pp_reducer *cpu, __u32 state)
{
	__u64 now;

	/* Before Linux 5.9, a driver that falls back on the default idle reports twice. */
	if (cpu->phase == PP_PHASE_ASLEEP)
		return;
	now = reducer_now(cpu);
	reducer_advance(&cpu->sequence);
	if (cpu->phase != PP_PHASE_AWAKE)
		reducer_emit_sleep(cpu);
	if (RARELY(cpu->tid))
		reducer_missed_switch(cpu);
	cpu->sleep = (struct pp_event){ .kind = PP_EVENT_SLEEP, .start = now, .state = state };
	cpu->phase = PP_PHASE_ASLEEP;
	cpu->closed = false;
	cpu->kicked = false;
	cpu->tid = 0;
	cpu->run_start = now;
	cpu->depth = 0;
	cpu->last_irq = 0;
	reducer_advance(&cpu->sequence);
}

REDUCER_INLINE void reducer_idle_exit(struct pp_reducer *cpu)
{
	if (cpu->phase != PP_PHASE_ASLEEP)
		return;
	reducer_advance(&cpu->sequence);
	cpu->sleep.end = reducer_now(cpu);
	cpu->phase = PP_PHASE_WOKE;
	if (cpu->kicked && !cpu->sleep.entry)
		cpu->sleep.entry = PP_ENTRY_KICK;
	reducer_advance(&cpu->sequence);
}

/* Runs on the sender, with the target's state. */
REDUCER_INLINE void reducer_kick(struct pp_reducer *target)
{
	target->kicked = true;
}

REDUCER_INLINE void reducer_interrupt(struct pp_reducer *cpu, __u8 entry, __u32 irq)
{
	if (!reducer_attributing(cpu))
		return;
	if (!cpu->sleep.entry) {
		cpu->sleep.entry = entry;
		cpu->sleep.irq = irq;
	} else if (entry != PP_ENTRY_IRQ || cpu->sleep.irq != irq) {
		/* Only the next handler of a shared line is still the same interrupt. */
		cpu->closed = true;
	}
}

REDUCER_INLINE void reducer_push(struct pp_reducer *cpu, __u32 origin, __u64 id)
{
	/* Claim the level first: an interrupt between the two steps must use the next. */
	struct pp_waker *level = &cpu->context[cpu->depth++ % PP_CONTEXT_DEPTH];

	asm volatile("" ::: "memory");
	level->origin = origin;
	level->id = id;
}

/* The end of an interrupt handler, a softirq or a timer's callback. */
REDUCER_INLINE void reducer_leave(struct pp_reducer *cpu)
{
	if (cpu->depth)
		cpu->depth--;
}

REDUCER_INLINE void reducer_irq(struct pp_reducer *cpu, __u32 irq)
{
	reducer_interrupt(cpu, PP_ENTRY_IRQ, irq);
	reducer_push(cpu, PP_ORIGIN_IRQ, irq);
	cpu->last_irq = irq + 1;
}

REDUCER_INLINE void reducer_softirq(struct pp_reducer *cpu, __u32 vector)
{
	__u32 bit = 1U << (vector % 32);

	if ((bit & REDUCER_SOFTIRQ_DEVICE) && cpu->last_irq) {
		reducer_push(cpu, PP_ORIGIN_IRQ, cpu->last_irq - 1);
		cpu->last_irq = 0;
	} else if ((bit & REDUCER_SOFTIRQ_NET) && cpu->tid) {
		/* Local traffic is delivered by the thread that sends it. */
		reducer_push(cpu, PP_ORIGIN_TASK, cpu->tid);
	} else {
		reducer_push(cpu, PP_ORIGIN_SOFTIRQ, vector);
	}
}

/* Whether a timer that expires now is part of the wake-up, and not just a passenger on it. */
REDUCER_INLINE bool reducer_timer_interrupt(const struct pp_reducer *cpu)
{
	bool in_first_handler =
		cpu->depth == 1 && cpu->context[0].origin == PP_ORIGIN_IRQ && cpu->last_irq;

	return cpu->sleep.entry == PP_ENTRY_TIMER || cpu->sleep.origin == PP_ORIGIN_TICK ||
	       !cpu->depth || in_first_handler;
}

/* The tick's callback has had three names. Each starts so, and no other timer's does. */
#define REDUCER_TICK_PREFIX "tick_sc"
#define REDUCER_NOHZ_TICK_PREFIX "tick_no"

REDUCER_INLINE void reducer_timer(struct pp_reducer *cpu, __u64 callback, bool is_tick)
{
	__u32 origin = is_tick ? PP_ORIGIN_TICK : PP_ORIGIN_TIMER;

	if (reducer_attributing(cpu) && cpu->sleep.origin != PP_ORIGIN_TIMER &&
	    reducer_timer_interrupt(cpu)) {
		cpu->sleep.origin = origin;
		cpu->sleep.origin_id = is_tick ? 0 : callback;
		cpu->sleep.tid = 0;
		cpu->cause_depth = cpu->depth + 1;
	} else {
		cpu->cause_depth = 0;
	}
	reducer_push(cpu, origin, is_tick ? 0 : callback);
	cpu->last_irq = 0;
}

/* Whether the thread that "waker" wakes now is woken by the cause of this CPU's wake-up. */
REDUCER_INLINE bool reducer_wakes_for_cause(const struct pp_reducer *cpu, __u32 origin)
{
	if (!reducer_attributing(cpu) || cpu->sleep.tid)
		return false;
	if (cpu->sleep.origin == PP_ORIGIN_TIMER)
		return origin == PP_ORIGIN_TIMER && cpu->cause_depth == cpu->depth;
	return origin != PP_ORIGIN_TIMER;
}

/* "tid" becomes runnable. It is not the thread that is running here. */
REDUCER_INLINE void reducer_waking(struct pp_reducer *cpu, __u32 tid)
{
	struct pp_waker *slot = reducer_slot(cpu, tid);
	__u32 origin = cpu->tid ? PP_ORIGIN_TASK : PP_ORIGIN_NONE;
	__u64 id = cpu->tid;

	if (cpu->depth) {
		const struct pp_waker *level = &cpu->context[(cpu->depth - 1) % PP_CONTEXT_DEPTH];

		origin = level->origin;
		id = level->id;
	}
	if (reducer_wakes_for_cause(cpu, origin))
		cpu->sleep.tid = tid;

	/* A wake-up is normally one bit of the run that follows. A displaced one goes alone. */
	if (RARELY(slot->tid))
		reducer_emit_wake(cpu, slot->tid);
	slot->origin = origin;
	slot->id = id;
	slot->tid = tid;
}

/* The first thread to run after a sleep is what it was for, unless an interrupt showed more. */
REDUCER_INLINE void reducer_settle(struct pp_reducer *cpu, __u32 next, const struct pp_waker *waker)
{
	struct pp_event *sleep = &cpu->sleep;

	cpu->phase = PP_PHASE_RAN;
	if (sleep->tid || sleep->origin || sleep->entry == PP_ENTRY_TIMER)
		return;
	sleep->tid = next;
	sleep->flags = PP_SPAN_REMOTE;
	if (waker) {
		sleep->origin = waker->origin;
		sleep->origin_id = waker->id;
	}
}

REDUCER_INLINE void reducer_switch(struct pp_reducer *cpu, __u32 prev, bool exited, __u32 next)
{
	struct pp_waker *slot = reducer_slot(cpu, next);
	bool woken = next && slot->tid == next;
	__u64 now = reducer_now(cpu);

	reducer_advance(&cpu->sequence);
	if (RARELY(cpu->phase == PP_PHASE_ASLEEP)) {
		cpu->sleep.end = now;
		cpu->phase = PP_PHASE_WOKE;
	}
	if (cpu->phase == PP_PHASE_WOKE && !prev)
		reducer_settle(cpu, next, woken ? slot : 0);
	else if (cpu->phase != PP_PHASE_AWAKE)
		reducer_emit_sleep(cpu);

	reducer_running(cpu, prev);
	if (RARELY(prev != cpu->tid))
		reducer_missed_switch(cpu);
	else if (prev)
		reducer_emit_run(cpu, prev, cpu->run_flags | (exited ? PP_SPAN_EXITED : 0), now);

	if (woken)
		slot->tid = 0;
	cpu->tid = next;
	cpu->run_start = now;
	cpu->run_flags = woken ? PP_SPAN_WOKEN : 0;
	cpu->depth = 0;
	cpu->last_irq = 0;
	reducer_advance(&cpu->sequence);
}

REDUCER_INLINE void reducer_work(struct pp_reducer *cpu, __u64 function)
{
	if (cpu->phase == PP_PHASE_RAN && cpu->sleep.tid == cpu->tid && !cpu->sleep.work)
		cpu->sleep.work = function;
}

#endif
