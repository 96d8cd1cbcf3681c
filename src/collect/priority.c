// SPDX-License-Identifier: GPL-2.0-only
#include "collect/priority.h"

#include "sdk/sysfs.h"

#include <sched.h>

#define REVIEW_PERIOD (10 * NS_PER_MS)
/* One call that wakes this many at once fills most of a ring. */
#define MANY_THREADS 3000
#define RUNNABLE_A_CPU 4

static bool is_crowded(void)
{
	AUTO_FREE char *load = pp_read_text("/proc/loadavg");
	char *slash = load ? strchr(load, '/') : NULL;

	if (!slash)
		return false;
	*slash = '\0';
	return strtol(slash + 1, NULL, 10) > MANY_THREADS ||
	       strtol(strrchr(load, ' ') ?: load, NULL, 10) >
		       RUNNABLE_A_CPU * sysconf(_SC_NPROCESSORS_ONLN);
}

static void set_real_time(struct priority *priority, bool wanted)
{
	if (wanted != priority->real_time &&
	    !sched_setscheduler(0, wanted ? SCHED_FIFO : SCHED_OTHER,
				&(struct sched_param){ .sched_priority = wanted }))
		priority->real_time = wanted;
}

void priority_raise(struct priority *priority)
{
	*priority = (struct priority){ .usual = getpriority(PRIO_PROCESS, 0) };
	/* A policy that the user chose stays. */
	priority->raised =
		!setpriority(PRIO_PROCESS, 0, PRIO_MIN) && sched_getscheduler(0) == SCHED_OTHER;
}

/* Only in a crowd, as the schedutil governor runs a real-time thread at the top frequency. */
void priority_review(struct priority *priority, bool filling)
{
	if (!priority->raised || filling == priority->real_time ||
	    now_ns() - priority->reviewed < REVIEW_PERIOD)
		return;
	priority->reviewed = now_ns();
	set_real_time(priority, is_crowded());
}

void priority_restore(struct priority *priority)
{
	set_real_time(priority, false);
	setpriority(PRIO_PROCESS, 0, priority->usual);
	priority->raised = false;
}
