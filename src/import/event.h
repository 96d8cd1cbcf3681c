/* SPDX-License-Identifier: GPL-2.0-only */
/* What every format is turned into, to be put in time order and replayed. */
#ifndef IMPORT_EVENT_H
#define IMPORT_EVENT_H

#include <stdint.h>

/* Texts are numbers from intern.h. */
enum event_kind {
	/* Tracepoints: "tid" was running on "cpu". */
	EVENT_IDLE,	  /* a: the state, or IDLE_EXIT */
	EVENT_SWITCH,	  /* a: the next thread; b: whether "tid" exited */
	EVENT_WAKING,	  /* a: the thread */
	EVENT_WAKEUP,	  /* the same a little later, maybe on the thread's own CPU */
	EVENT_WAKEUP_NEW, /* a: the thread */
	EVENT_KICK,	  /* a: the CPU */
	EVENT_VECTOR,	  /* a: enum pp_entry */
	EVENT_IPI,	  /* the same, on Arm */
	EVENT_WORK,	  /* a: the function */
	EVENT_IRQ,	  /* a: the line; b: its name */
	EVENT_IRQ_EXIT,	  /* each of these four follows its entry */
	EVENT_SOFTIRQ,	  /* a: the vector */
	EVENT_SOFTIRQ_EXIT,
	EVENT_HRTIMER, /* a: the callback */
	EVENT_HRTIMER_EXIT,
	EVENT_TIMER, /* a: the callback */
	EVENT_TIMER_EXIT,
	EVENT_LAST_ON_CPU = EVENT_TIMER_EXIT,

	EVENT_FREQUENCY, /* a: kHz */
	EVENT_LOST,	 /* value: how many, after this time on "cpu" */
	EVENT_UNSEEN,	 /* a: enum unseen */
	EVENT_CAUSE,	 /* a: which of the draft's causes is about to end the sleep of "cpu" */
	EVENT_EDGE,	 /* a: enum pp_edge; b: the label */
	EVENT_READING,	 /* tid: which of the draft's meters; value: the bits of a double */
	EVENT_BORN,	 /* "tid" makes the thread a; b: whether that is of its own process */
	EVENT_NAME,	 /* a: the name of "tid" */

	/* For perf_code.h. */
	EVENT_FRAME,  /* value: the address; context: enum code_mode; the outermost comes first */
	EVENT_SAMPLE, /* of the frames just before; b: the period */
	EVENT_SLEPT,  /* "tid" went to sleep in the frames just before */
	EVENT_MAP,    /* tid: the process; a: the mapping */
	EVENT_SPACE,  /* tid: a process that starts anew; a: the one that it copies, or 0 */
	EVENT_KINDS,
};

#define IDLE_EXIT 0xffffffffU
/* In place of the running thread, where a format leaves it out. */
#define TID_UNKNOWN 0xffffffffU
/* Leaves room for the rank in a sorting key. */
#define MAX_TIME (UINT64_MAX >> 2)

enum unseen {
	UNSEEN_ENDS,
	UNSEEN_BEGINS,
	UNSEEN_OFFLINE,
};

enum context {
	CONTEXT_UNKNOWN,
	CONTEXT_TASK,
	CONTEXT_INTERRUPT,
};

/* Orders events of the same time, where the file's own order does not. */
enum rank {
	RANK_FIRST,
	RANK_MIDDLE,
	RANK_LATE,
	RANK_LAST,
};

struct event {
	uint64_t time;
	uint32_t tid;
	uint16_t cpu;
	uint8_t kind;
	uint8_t context : 4, rank : 4;
	union {
		struct {
			uint32_t a, b;
		};
		uint64_t value;
	};
};

#endif
