// SPDX-License-Identifier: GPL-2.0-only
/* Threads of one process whose timers each wake a CPU, where one wake-up could serve them all. */
#include "advice/rule.h"

#define LEAST_SAVED_PER_SECOND 8
/* Fewer are not a rhythm. */
#define LEAST_ROUNDS 2
#define MOST_NAMED 4

struct timers {
	const struct process *key;
	size_t count;
	double wakeups;
	double most_rounds; /* of one thread, which is what one shared timer would need */
	char *names;
	UT_hash_handle hh;
};

static void add_thread(struct timers **all, const struct thread_activity *thread, double seconds)
{
	const struct process *process = thread->key->process;
	struct timers *timers;

	HASH_FIND_PTR(*all, &process, timers);
	if (!timers) {
		timers = xcalloc(1, sizeof(*timers));
		timers->key = process;
		HASH_ADD_PTR(*all, key, timers);
	}
	timers->wakeups += thread->timer_wakeups;
	/* Timers that are aligned already wake all their threads, and only one gets the blame. */
	timers->most_rounds =
		fmax(timers->most_rounds, fmax(thread->thread_wakeups, thread->timer_wakeups));
	if (++timers->count <= MOST_NAMED) {
		AUTO_FREE char *name = xasprintf("%s %.1f", thread_name(thread->key) ?: "(unknown)",
						 thread->timer_wakeups / seconds);

		append_text(&timers->names, ", ", name);
	}
}

static void check_process(struct advice *advice, const struct timers *timers)
{
	double seconds = advice->figures.watched_s,
	       saved = (timers->wakeups - timers->most_rounds) / seconds;

	if (saved < LEAST_SAVED_PER_SECOND)
		return;
	advice_add(
		advice,
		(struct finding){
			score_of_rate(saved),
			xasprintf("The timers of %s could share a wake-up",
				  timers->key->name ?: "(unknown)"),
			xasprintf("Timers of %zu of its threads woke a CPU %.1f times a second "
				  "(%s%s). At the pace of the fastest, %.1f would do.",
				  timers->count, timers->wakeups / seconds, timers->names,
				  timers->count > MOST_NAMED ? " and others" : "",
				  timers->most_rounds / seconds),
			xstrdup("Serve them from one timer in one thread. Or round their deadlines "
				"to one grid, or let the kernel merge sleeps with "
				"prctl(PR_SET_TIMERSLACK), or TimerSlackNSec= in a systemd unit."),
			advice_report_command(advice, "wakeups -filter kind=user-timer") });
}

static void free_timers(struct timers *timers)
{
	free(timers->names);
	free(timers);
}

static void check(struct advice *advice)
{
	struct timers *all = NULL;

	hash_for_each(thread, advice->activity.threads)
		if (thread->key->process && thread->timer_wakeups >= LEAST_ROUNDS)
			add_thread(&all, thread, advice->figures.watched_s);
	hash_for_each(timers, all)
		check_process(advice, timers);
	hash_release(all, free_timers);
}

const struct rule shared_timers_rule = { "shared-timers",
					 NEEDS_TIME | NEEDS_CAUSES | NEEDS_TASK_TIME, check };
