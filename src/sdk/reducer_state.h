/* SPDX-License-Identifier: GPL-2.0-only */
/* The reducer's state and output, laid out alike in the kernel and in any user space. */
#ifndef SDK_REDUCER_STATE_H
#define SDK_REDUCER_STATE_H

#include <linux/types.h>
#include <powerprof/evidence.h>
#ifndef __KERNEL__
#include <stdbool.h>
#endif

#define PP_WAKE_SLOTS 4096
/* A timer in an interrupt, on top of a timer in a softirq. */
#define PP_CONTEXT_DEPTH 4U

/* In place of a gap's thread: the CPU was offline when tracing began. */
#define PP_TID_OFFLINE 0xffffffffU

enum pp_event_kind {
	PP_EVENT_SLEEP,
	PP_EVENT_RUN,
	PP_EVENT_WAKE,
	PP_EVENT_GAP,
};

/* Only a sleep sets every field. Callbacks are kernel addresses here. */
struct pp_event {
	__u64 start;
	__u64 end;
	__u32 tid;
	__u8 kind;
	__u8 flags;
	__u8 state;
	__u8 entry;
	__u32 irq;
	__u32 origin;
	__u64 origin_id;
	__u64 work;
};

struct pp_waker {
	__u64 id;
	__u32 origin;
	__u32 tid; /* in a wake slot: the thread that was woken and has not run yet */
};

enum pp_phase {
	PP_PHASE_AWAKE, /* no sleep is waiting to be emitted */
	PP_PHASE_ASLEEP,
	PP_PHASE_WOKE, /* out of idle, and still in the idle task */
	PP_PHASE_RAN,  /* in the first thread since, which may yet name a work item */
};

struct pp_reducer {
	__u32 sequence; /* odd while the state is changing, for a reader on another CPU */
	__u32 tid;
	__u64 run_start; /* 0 while nothing is known of this CPU */
	__u64 gap_start; /* 0, or from when events are missing */
	__u32 gap_tid;	 /* if not 0, all that is missing is the switch away from this thread */
	__u32 lost;
	__u32 last_irq; /* plus 1: the line whose softirq may follow */
	__u8 phase;
	__u8 run_flags;
	__u8 depth;
	__u8 cause_depth;
	bool closed; /* a second interrupt has come */
	bool kicked;
	__u8 unused[6];
	struct pp_event sleep;
	struct pp_waker context[PP_CONTEXT_DEPTH];
};

#endif
