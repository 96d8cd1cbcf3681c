// SPDX-License-Identifier: GPL-2.0-only
/* A thread that a timer wakes often, only to do next to nothing. */
#include "advice/places.h"

#define LEAST_PER_SECOND 8
/* A thread that does more than both is paced work, such as drawing frames. */
#define MOST_BUSY_SHARE 0.25
#define MOST_RUN_S 0.001

#define WAIT_INSTEAD "block on the event that it looks for, or lengthen the timeout."

static bool polls(const struct advice *advice, const struct thread_activity *thread)
{
	return thread->timer_wakeups / advice->figures.watched_s >= LEAST_PER_SECOND &&
	       (thread->cpu_s / advice->figures.watched_s <= MOST_BUSY_SHARE ||
		thread->cpu_s / thread->timer_wakeups <= MOST_RUN_S);
}

static void add_line(const struct advice *advice, const struct thread_activity *thread,
		     struct finding *finding)
{
	struct places places = { .advice = advice };
	AUTO_FREE char *timeout = NULL, *sentence = NULL;
	struct commonest_place place;

	for (size_t i = 0; i < thread->timer_count; i++)
		places_add(&places, thread->timers[i].code, thread->timers[i].wakeups);
	place = places_commonest(&places);
	timeout = xasprintf(", with a timeout of %.3g ms", place.timeout_ms);
	sentence = xasprintf("%.0f%% of them came from %s%s.",
			     100 * place.count / thread->timer_wakeups, place.code,
			     place.timeout_ms > 0 ? timeout : "");
	append_text(&finding->evidence, " ", sentence);
	finding->remedy =
		xasprintf("In %s, " WAIT_INSTEAD " A setting may control it.", place.code);
	finding->command = advice_report_command(advice, "wakeups -group-by callstack");
	free(place.code);
}

static void add_way_to_line(const struct thread *thread, struct finding *finding)
{
	AUTO_FREE char *name = shell_word(thread_process_name(thread) ?: "");

	finding->remedy = xstrdup("Have it " WAIT_INSTEAD " For the line that sleeps, collect "
				  "again with -knob enable-stack-collection=true.");
	if (thread_process_name(thread) && !thread_in_app(thread))
		finding->command = xasprintf("sudo powerprof -collect sleep -d 5 -knob "
					     "enable-stack-collection=true -target-process %s",
					     name);
}

static void report(struct advice *advice, const struct thread_activity *thread)
{
	AUTO_FREE char *title = thread_title(thread->key), *numbers = thread_numbers(thread->key);
	double rate = thread->timer_wakeups / advice->figures.watched_s;
	struct finding finding = {
		score_of_rate(rate), xasprintf("%s polls on a short timeout", title),
		.evidence = xasprintf("%s woke a CPU by a timer %.1f times a second, and ran for "
				      "%.0f us each time.",
				      numbers, rate,
				      1e6 * thread->cpu_s /
					      fmax(thread->thread_wakeups, thread->timer_wakeups))
	};

	if (thread->timer_count)
		add_line(advice, thread, &finding);
	else
		add_way_to_line(thread->key, &finding);
	advice_add(advice, finding);
}

static void check(struct advice *advice)
{
	hash_for_each(thread, advice->activity.threads)
		if (polls(advice, thread))
			report(advice, thread);
}

const struct rule polling_rule = { "polling", NEEDS_TIME | NEEDS_CAUSES | NEEDS_TASK_TIME, check };
