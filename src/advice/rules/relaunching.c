// SPDX-License-Identifier: GPL-2.0-only
/* Polling from a script: each short sleep is a process or a thread of its own. */
#include "advice/rule.h"

#define LEAST_PER_SECOND 8

struct sleepers {
	const char *name;
	const struct thread *example;
	double count;
	UT_hash_handle hh;
};

static void add_sleeper(struct sleepers **all, const struct thread *thread)
{
	const char *name = thread_name(thread);
	struct sleepers *sleepers;

	HASH_FIND_STR(*all, name, sleepers);
	if (!sleepers) {
		sleepers = xcalloc(1, sizeof(*sleepers));
		*sleepers = (struct sleepers){ name, .example = thread };
		HASH_ADD_KEYPTR(hh, *all, name, strlen(name), sleepers);
	}
	sleepers->count++;
}

static void report(struct advice *advice, const struct sleepers *sleepers, double rate)
{
	advice_add(
		advice,
		(struct finding){
			/* Starting a process costs far more than the wake-up does. */
			score_of_rate(rate) + 20,
			xasprintf("A loop polls by starting %s again and again", sleepers->name),
			xasprintf("%.0f of them, %.1f a second, each slept once and ended. Their "
				  "cgroup is %s.",
				  sleepers->count, rate,
				  thread_cgroup(sleepers->example) ?: "not known"),
			.remedy = xstrdup("Have the script block on what it looks for, with wait, "
					  "read, flock or inotifywait, or lengthen its sleep.") });
}

static void check(struct advice *advice)
{
	struct sleepers *all = NULL;

	hash_for_each(thread, advice->activity.threads)
		if (thread->timer_wakeups == 1 && thread->key->exited && thread_name(thread->key))
			add_sleeper(&all, thread->key);
	hash_for_each(sleepers, all)
		if (sleepers->count / advice->figures.watched_s >= LEAST_PER_SECOND)
			report(advice, sleepers, sleepers->count / advice->figures.watched_s);
	hash_release(all, free);
}

const struct rule relaunching_rule = { "relaunching", NEEDS_TIME | NEEDS_CAUSES | NEEDS_TASK_TIME,
				       check };
