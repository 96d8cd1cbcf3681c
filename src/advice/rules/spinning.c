// SPDX-License-Identifier: GPL-2.0-only
/* A thread that runs without a break. Only samples can tell waiting from work, and not always. */
#include "advice/places.h"

#define LEAST_BUSY_SHARE 0.8
/* For one that is seen to wait, and may be sharing its CPU. */
#define LEAST_SHARE_IF_WAITING 0.25
#define MOST_SLEEPS_PER_SECOND 10
#define LEAST_SAMPLES 20
#define LEAST_WAITING_SHARE 0.5
#define LEAST_LOOP_SHARE 0.9

/* What a thread's samples show. */
struct loop {
	double samples;
	double waiting; /* those in a call that only looks or waits */
	double share;	/* of the hottest function */
	char *code;	/* the hottest line of that function */
};

static bool only_waits(const struct code *code, uint32_t stack)
{
	static const char *const calls[] = { "sched_yield",  "clock_gettime", "gettimeofday",
					     "pthread_spin", "trylock",	      "epoll_wait",
					     "sys_poll",     "sys_ppoll",     "sys_select" };
	AUTO_FREE struct frame *frames = NULL;
	size_t count = code_frames(code, stack, &frames);

	for (size_t i = 0; i < count; i++) {
		if (streq(frames[i].module, "[vdso]"))
			return true;
		for (size_t call = 0; call < ARRAY_SIZE(calls); call++)
			if (strstr(frames[i].function ?: "", calls[call]))
				return true;
	}
	return false;
}

static struct loop find_loop(const struct advice *advice, const struct thread *thread)
{
	struct places places = { advice, .by_function = true };
	struct commonest_place hottest;
	struct loop loop = { 0 };

	hash_for_each(entry, advice->stretch->tally->entries) {
		double count = (double)entry->sums.count;

		if (entry->key.kind != TALLY_CODE || entry->key.subject != thread)
			continue;
		loop.samples += count;
		loop.waiting += only_waits(&advice->catalog->code, entry->key.index) ? count : 0;
		places_add(&places, (struct wake_code){ .stack = entry->key.index }, count);
	}
	hottest = places_commonest(&places);
	loop.share = hottest.count / loop.samples;
	loop.code = hottest.code;
	if (loop.samples < LEAST_SAMPLES)
		set_text(&loop.code, NULL);
	return loop;
}

static char *remedy_for(const struct thread *thread, const struct loop *loop)
{
	if (thread_in_kernel(thread))
		return xstrdup("A kernel thread this busy is mostly serving a device that will not "
			       "quieten. Its functions name the driver: -collect hotspots.");
	if (loop->code)
		return xasprintf("If it is waiting in %s, block there on a condition variable, "
				 "futex or poll() instead.",
				 loop->code);
	return xstrdup("If it is waiting rather than working, have it block on a condition "
		       "variable, futex or poll(). -collect hotspots shows the loop.");
}

static void report(struct advice *advice, const struct thread_activity *thread,
		   const struct loop *loop, bool waits)
{
	AUTO_FREE char *title = thread_title(thread->key), *numbers = thread_numbers(thread->key);
	AUTO_FREE char *where = NULL;
	double pid = thread_pid(thread->key);
	/* An app that was started in order to be measured is expected to work. */
	struct finding finding = {
		waits			     ? 85
		: thread_in_app(thread->key) ? 20
					     : 70,
		xasprintf(waits ? "%s spins" : "%s hardly sleeps, and may be spinning", title),
		xasprintf("%s ran for %.0f%% of the time, and was woken %.0f times in %.1f s.",
			  numbers, 100 * fmin(thread->cpu_s / advice->figures.watched_s, 1),
			  thread->thread_wakeups, advice->figures.watched_s),
		.remedy = remedy_for(thread->key, loop)
	};

	if (waits)
		where = xasprintf("%.0f%% of its samples only yield, poll or read the clock.",
				  100 * loop->waiting / loop->samples);
	else if (loop->code)
		where = xasprintf("%.0f%% of its samples are in one function.", 100 * loop->share);
	if (where)
		append_text(&finding.evidence, " ", where);
	else if (!thread_in_app(thread->key) && !isnan(pid))
		finding.command =
			xasprintf("sudo powerprof -collect hotspots -d 5 -target-pid %.0f", pid);
	advice_add(advice, finding);
}

static void check_thread(struct advice *advice, const struct thread_activity *thread)
{
	struct loop loop = find_loop(advice, thread->key);
	bool waits = loop.code && loop.waiting / loop.samples >= LEAST_WAITING_SHARE;
	bool is_busy = thread->cpu_s / advice->figures.watched_s >= LEAST_BUSY_SHARE;

	if (waits || (is_busy && (!loop.code || loop.share >= LEAST_LOOP_SHARE)))
		report(advice, thread, &loop, waits);
	free(loop.code);
}

static void check(struct advice *advice)
{
	hash_for_each(thread, advice->activity.threads)
		if (thread->cpu_s / advice->figures.watched_s >= LEAST_SHARE_IF_WAITING &&
		    thread->thread_wakeups / advice->figures.watched_s <= MOST_SLEEPS_PER_SECOND)
			check_thread(advice, thread);
}

const struct rule spinning_rule = { "spinning", NEEDS_TIME | NEEDS_TASK_TIME, check };
