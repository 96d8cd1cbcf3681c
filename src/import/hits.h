/* SPDX-License-Identifier: GPL-2.0-only */
/* The tracepoints that an import uses, and what each means, whatever the format. */
#ifndef IMPORT_HITS_H
#define IMPORT_HITS_H

#include "import/draft.h"

#define HIT_NUMBERS 3
#define HIT_TEXTS 2
#define MAX_PATTERNS 5

enum tracepoint_id {
	TRACEPOINT_IDLE,
	TRACEPOINT_SWITCH,
	TRACEPOINT_WAKING,
	TRACEPOINT_WAKEUP,
	TRACEPOINT_WAKEUP_NEW,
	TRACEPOINT_FREQUENCY,
	TRACEPOINT_IRQ,
	TRACEPOINT_IRQ_EXIT,
	TRACEPOINT_SOFTIRQ,
	TRACEPOINT_SOFTIRQ_EXIT,
	TRACEPOINT_HRTIMER,
	TRACEPOINT_HRTIMER_EXIT,
	TRACEPOINT_TIMER,
	TRACEPOINT_TIMER_EXIT,
	TRACEPOINT_WORK,
	TRACEPOINT_NEW_TASK,
	TRACEPOINT_RENAME,
	TRACEPOINT_KICK,
	TRACEPOINT_IPI,
	TRACEPOINT_SUSPEND,
	TRACEPOINT_PRINT,
	TRACEPOINT_MARK_WRITE,
	TRACEPOINT_LOCAL_TIMER,
	TRACEPOINT_RESCHEDULE,
	TRACEPOINT_CALL,
	TRACEPOINT_CALL_SINGLE,
	TRACEPOINT_IRQ_WORK,
	TRACEPOINT_PLATFORM,
	TRACEPOINT_THERMAL,
	TRACEPOINT_COUNT,
};

struct tracepoint {
	const char *name;
	enum event_kind kind;
	/* The kernel's names for the fields of a hit. A function or a pointer is a text too. */
	const char *numbers[HIT_NUMBERS], *texts[HIT_TEXTS];
	/* How the kernel and trace-cmd print those: see pattern.h. None if there are no fields. */
	const char *patterns[MAX_PATTERNS];
	enum pp_entry entry;
};

extern const struct tracepoint tracepoints[TRACEPOINT_COUNT];

/* NULL unless it is one of those. */
const struct tracepoint *tracepoint_named(struct bytes name);

struct hit {
	enum tracepoint_id id;
	enum context context;
	enum rank rank;
	uint64_t time, cpu, tid;
	uint64_t number[HIT_NUMBERS];
	struct bytes text[HIT_TEXTS];
};

/* From the "common_flags" of a binary event. */
static inline enum context context_of_flags(uint64_t flags)
{
	const uint64_t hardirq = 0x08, softirq = 0x10;

	return flags & (hardirq | softirq) ? CONTEXT_INTERRUPT : CONTEXT_TASK;
}

/* Any event shows that its CPU was traced until then. Returns whether it can be true. */
static inline bool hit_seen(struct draft *draft, const struct hit *hit)
{
	if (!draft_cpu_exists(draft, hit->cpu) || !draft_cover(draft, hit->time))
		return false;
	draft->cpus[hit->cpu].last = MAX(draft->cpus[hit->cpu].last, hit->time);
	return true;
}

/* sched_waking says the same as sched_wakeup, and says it where the waker runs. */
static inline bool hit_is_needless(const struct draft *draft, const struct hit *hit)
{
	return hit->id == TRACEPOINT_WAKEUP && draft_has(draft, EVENT_WAKING);
}

/* Follows hit_seen(). It may fail the draft. */
void hit_add(struct draft *draft, const struct hit *hit);

#endif
