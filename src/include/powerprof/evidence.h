/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a trace provider saw of a wake-up. These values are stored in results: only add to them.
 * The file holds no types or includes, so that BPF and kernel code can use it too.
 */
#ifndef POWERPROF_EVIDENCE_H
#define POWERPROF_EVIDENCE_H

/* The first interrupt of a wake-up. */
enum pp_entry {
	PP_ENTRY_NONE,
	PP_ENTRY_IRQ, /* a numbered line; on Arm also the timer and the IPIs */
	PP_ENTRY_TIMER,
	PP_ENTRY_RESCHEDULE,
	PP_ENTRY_CALL,
	PP_ENTRY_IRQ_WORK,
	PP_ENTRY_PLATFORM,
	PP_ENTRY_THERMAL,
	PP_ENTRY_KICK, /* no interrupt: another CPU wrote the flag that this one was watching */
};

/* The code that woke a thread, or that the first interrupt ran. */
enum pp_origin {
	PP_ORIGIN_NONE,
	PP_ORIGIN_TASK,	   /* id: the waking thread */
	PP_ORIGIN_TICK,	   /* the scheduler tick */
	PP_ORIGIN_TIMER,   /* id: the callback's symbol */
	PP_ORIGIN_IRQ,	   /* id: the line */
	PP_ORIGIN_SOFTIRQ, /* id: the vector */
};

/* Flags of sleeps and runs. */
enum {
	PP_SPAN_OPEN = 1,   /* a checkpoint: the same span follows later, longer or settled */
	PP_SPAN_WOKEN = 2,  /* the run began with the thread becoming runnable */
	PP_SPAN_EXITED = 4, /* the thread's last run */
	PP_SPAN_REMOTE = 8, /* the sleep's thread was woken from another CPU */
};

#endif
