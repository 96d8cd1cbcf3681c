// SPDX-License-Identifier: GPL-2.0-only
#include "advice/activity.h"

static struct thread_activity *of_thread(struct activity *activity, const struct thread *thread)
{
	struct thread_activity *found;

	HASH_FIND_PTR(activity->threads, &thread, found);
	if (!found) {
		found = xcalloc(1, sizeof(*found));
		found->key = thread;
		HASH_ADD_PTR(activity->threads, key, found);
	}
	return found;
}

static struct irq_activity *of_irq(struct activity *activity, const char *name)
{
	struct irq_activity *found;

	HASH_FIND_STR(activity->irqs, name, found);
	if (!found) {
		found = xcalloc(1, sizeof(*found));
		found->name = xstrdup(name);
		HASH_ADD_KEYPTR(hh, activity->irqs, found->name, strlen(name), found);
	}
	return found;
}

static void add_run(struct activity *activity, const struct tally_entry *entry)
{
	struct cpu_activity *cpu = &activity->cpus[entry->key.cpu];
	struct thread_activity *thread;

	cpu->run_s += to_seconds(entry->sums.ns);
	cpu->app_run_s += entry->key.index ? to_seconds(entry->sums.ns) : 0;
	if (!entry->key.subject || thread_in_profiler(entry->key.subject))
		return;
	thread = of_thread(activity, entry->key.subject);
	thread->cpu_s += to_seconds(entry->sums.ns);
	thread->thread_wakeups += (double)entry->sums.count;
}

static void add_timer(struct thread_activity *thread, const struct tally_entry *entry)
{
	const struct cause *cause = entry->key.subject;

	thread->timer_wakeups += (double)entry->sums.count;
	if (cause->key.code.stack)
		*APPEND(thread->timers, thread->timer_count) =
			(struct timer_use){ cause->key.code, (double)entry->sums.count };
}

static void add_wakeups(struct activity *activity, const struct catalog *catalog,
			const struct tally_entry *entry)
{
	struct verdict verdict;

	cause_judge(entry->key.subject, catalog, &verdict);
	if (streq(verdict.cause, "powerprof"))
		activity->cpus[entry->key.cpu].profiler_wakeups += (double)entry->sums.count;
	else if (streq(verdict.kind, "irq"))
		of_irq(activity, verdict.cause)->wakeups += (double)entry->sums.count;
	else if (streq(verdict.kind, "user-timer") && verdict.thread &&
		 !thread_in_kernel(verdict.thread))
		add_timer(of_thread(activity, verdict.thread), entry);
}

void activity_gather(struct activity *activity, const struct stretch *stretch)
{
	const struct catalog *catalog = stretch->catalog;

	*activity = (struct activity){ .cpus = xcalloc(catalog->cpu_end, sizeof(*activity->cpus)) };
	hash_for_each(entry, stretch->tally->entries) {
		if (entry->key.cpu >= catalog->cpu_end)
			continue;
		if (entry->key.kind == TALLY_RUN)
			add_run(activity, entry);
		else if (entry->key.kind == TALLY_WAKEUP && entry->key.subject)
			add_wakeups(activity, catalog, entry);
	}
}

static void free_thread(struct thread_activity *thread)
{
	free(thread->timers);
	free(thread);
}

static void free_irq(struct irq_activity *irq)
{
	free(irq->name);
	free(irq);
}

void activity_release(struct activity *activity)
{
	hash_release(activity->threads, free_thread);
	hash_release(activity->irqs, free_irq);
	free(activity->cpus);
}

char *thread_title(const struct thread *thread)
{
	const char *name = thread_name(thread) ?: "(unknown)";
	const char *process = thread_process_name(thread);

	return !process || streq(process, name) ? xstrdup(name)
						: xasprintf("%s of %s", name, process);
}

char *thread_numbers(const struct thread *thread)
{
	double pid = thread_pid(thread), tid = thread_tid(thread);

	if (isnan(pid) || isnan(tid))
		return xstrdup("The thread");
	return pid == tid ? xasprintf("Pid %.0f", pid)
			  : xasprintf("Thread %.0f of pid %.0f", tid, pid);
}
