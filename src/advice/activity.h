/* SPDX-License-Identifier: GPL-2.0-only */
/* What each thread and each interrupt line did in a stretch, summed over the CPUs. */
#ifndef ADVICE_ACTIVITY_H
#define ADVICE_ACTIVITY_H

#include "analysis/stretch.h"

struct thread_activity {
	const struct thread *key;
	double cpu_s;
	double thread_wakeups; /* times that it became runnable */
	double timer_wakeups;  /* of a CPU, by its timers */
	struct timer_use {
		struct wake_code code;
		double wakeups;
	} * timers; /* those of the last whose stack is known */
	size_t timer_count;
	UT_hash_handle hh;
};

struct irq_activity {
	char *name; /* as the cause of a wake-up */
	double wakeups;
	UT_hash_handle hh;
};

struct cpu_activity {
	double run_s, app_run_s; /* of any thread, and of the app's */
	double profiler_wakeups;
};

struct activity {
	struct thread_activity *threads; /* but for the profiler's */
	struct irq_activity *irqs;
	struct cpu_activity *cpus; /* one for each below the catalog's "cpu_end" */
};

void activity_gather(struct activity *activity, const struct stretch *stretch);
void activity_release(struct activity *activity);

/* "redis-server", or "bio_aof of redis-server". The caller frees it. */
char *thread_title(const struct thread *thread);
/* "Thread 12 of pid 10", or "Pid 10" for its first. The caller frees it. */
char *thread_numbers(const struct thread *thread);

#endif
