// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/cause.h"

#include <stdarg.h>

const struct thread *cause_woken_thread(struct tasks *tasks, const struct pp_record *sleep)
{
	/* A thread is born just before it first runs, which is a little after the sleep's end. */
	return tasks_thread_at(tasks, sleep->sleep.tid, sleep->time + 100 * NS_PER_US);
}

const struct cause *cause_intern(struct cause **causes, struct tasks *tasks,
				 const struct pp_record *sleep, struct wake_code code)
{
	bool by_task = sleep->sleep.origin == PP_ORIGIN_TASK;
	struct evidence evidence = {
		.thread = cause_woken_thread(tasks, sleep),
		.waker = by_task ? tasks_thread_at(tasks, sleep->sleep.origin_id, sleep->time)
				 : NULL,
		.origin_id = by_task ? 0 : sleep->sleep.origin_id,
		.irq = sleep->sleep.irq,
		.work = sleep->sleep.work,
		.entry = sleep->sleep.entry,
		.origin = sleep->sleep.origin,
		.remote = sleep->sleep.flags & PP_SPAN_REMOTE,
		.code = code,
	};
	struct cause *cause;

	hash_find(*causes, &evidence, cause);
	if (!cause) {
		cause = xcalloc(1, sizeof(*cause));
		cause->key = evidence;
		hash_add(*causes, cause);
	}
	return cause;
}

bool cause_is_armed(const struct catalog *catalog, uint64_t callback)
{
	return list_has("timerfd_tmrproc,posix_timer_fn,it_real_fn",
			catalog_symbol(catalog, callback) ?: "");
}

static void PRINTF_LIKE(3) say(struct verdict *verdict, const char *kind, const char *format, ...)
{
	va_list args;

	verdict->kind = kind;
	va_start(args, format);
	vsnprintf(verdict->cause, sizeof(verdict->cause), format, args);
	va_end(args);
}

static void judge_irq(const struct catalog *catalog, uint32_t irq, struct verdict *verdict)
{
	const char *name = catalog_irq(catalog, irq);

	if (name)
		say(verdict, "irq", "%s (irq %u)", name, irq);
	else
		say(verdict, "irq", "irq %u", irq);
}

static void judge_work(const struct evidence *evidence, const struct catalog *catalog,
		       struct verdict *verdict)
{
	verdict->callback = catalog_symbol(catalog, evidence->work);
	say(verdict, "workqueue", "%s", verdict->callback ?: "(unnamed work)");
}

static bool wakes_user(const struct evidence *evidence)
{
	return evidence->thread && !thread_in_kernel(evidence->thread);
}

static void judge_timer(const struct evidence *evidence, const struct catalog *catalog,
			struct verdict *verdict)
{
	/* Those that only user space can arm count as its own, whether or not a thread waits. */
	static const struct {
		const char *callback, *meaning;
		bool always_user;
	} user_timers[] = {
		{ "hrtimer_wakeup", "sleep or timeout", false },
		{ "process_timeout", "sleep or timeout", false },
		{ "timerfd_tmrproc", "timerfd", true },
		{ "posix_timer_fn", "POSIX timer", true },
		{ "it_real_fn", "alarm or setitimer", true },
		{ "io_timeout_fn", "io_uring timeout", true },
	};
	const char *callback = catalog_symbol(catalog, evidence->origin_id);

	if (evidence->work && (!callback || streq(callback, "delayed_work_timer_fn"))) {
		judge_work(evidence, catalog, verdict);
		return;
	}
	verdict->callback = callback;
	say(verdict, wakes_user(evidence) ? "user-timer" : "kernel-timer", "%s",
	    callback ?: "(unnamed timer)");
	for (size_t i = 0; i < ARRAY_SIZE(user_timers); i++)
		if (streq(callback, user_timers[i].callback) &&
		    (wakes_user(evidence) || user_timers[i].always_user))
			say(verdict, "user-timer", "%s", user_timers[i].meaning);
}

static void judge_softirq(uint32_t vector, struct verdict *verdict)
{
	static const struct {
		const char *name, *kind;
	} softirqs[] = {
		{ "HI", "irq" },      { "TIMER", "kernel-timer" }, { "NET_TX", "irq" },
		{ "NET_RX", "irq" },  { "BLOCK", "irq" },	   { "IRQ_POLL", "irq" },
		{ "TASKLET", "irq" }, { "SCHED", "ipi" },	   { "HRTIMER", "kernel-timer" },
		{ "RCU", "ipi" },
	};

	if (vector < ARRAY_SIZE(softirqs))
		say(verdict, softirqs[vector].kind, "%s softirq on another CPU",
		    softirqs[vector].name);
	else
		say(verdict, "irq", "softirq %u on another CPU", vector);
}

/* When all that is known is how the CPU was interrupted. */
static void judge_entry(const struct evidence *evidence, const struct catalog *catalog,
			enum pp_entry entry, struct verdict *verdict)
{
	switch (entry) {
	case PP_ENTRY_TIMER:
		if (catalog_lacks(catalog, "timers"))
			say(verdict, wakes_user(evidence) ? "user-timer" : "kernel-timer",
			    "(timers were not traced)");
		else
			say(verdict, "kernel-timer", "timer interrupt with nothing due");
		break;
	case PP_ENTRY_RESCHEDULE:
		say(verdict, "ipi", "reschedule");
		break;
	case PP_ENTRY_CALL:
	case PP_ENTRY_KICK:
		say(verdict, "ipi", "call from another CPU");
		break;
	case PP_ENTRY_IRQ_WORK:
		say(verdict, "ipi", "irq_work");
		break;
	case PP_ENTRY_PLATFORM:
		say(verdict, "ipi", "platform");
		break;
	case PP_ENTRY_THERMAL:
		say(verdict, "irq", "thermal");
		break;
	default:
		if (catalog_lacks(catalog, "interrupts"))
			say(verdict, "unknown", "(interrupts were not traced)");
		else
			say(verdict, evidence->thread ? "task" : "unknown", "%s",
			    evidence->thread ? "woken by (unknown)" : "(unknown)");
	}
}

/* Arm and RISC-V give the timer and the IPIs numbered lines, like any device. */
static enum pp_entry true_entry(const struct evidence *evidence, const struct catalog *catalog)
{
	const char *name = catalog_irq(catalog, evidence->irq);

	if (evidence->entry != PP_ENTRY_IRQ)
		return evidence->entry;
	if (streq(name, "IPI"))
		return PP_ENTRY_CALL;
	if (streq(name, "arch_timer") || streq(name, "riscv-timer") || streq(name, "twd"))
		return PP_ENTRY_TIMER;
	return PP_ENTRY_IRQ;
}

void cause_judge(const struct cause *cause, const struct catalog *catalog, struct verdict *verdict)
{
	const struct evidence *evidence = &cause->key;
	enum pp_entry entry = true_entry(evidence, catalog);

	*verdict = (struct verdict){ .thread = evidence->thread };
	if (entry == PP_ENTRY_IRQ && (evidence->remote || !evidence->origin)) {
		judge_irq(catalog, evidence->irq, verdict);
	} else if (evidence->origin == PP_ORIGIN_TIMER) {
		judge_timer(evidence, catalog, verdict);
	} else if (evidence->origin == PP_ORIGIN_IRQ) {
		judge_irq(catalog, evidence->origin_id, verdict);
	} else if (evidence->origin == PP_ORIGIN_TICK) {
		say(verdict, "kernel-timer", "scheduler tick");
	} else if (evidence->work) {
		verdict->waker = evidence->waker;
		judge_work(evidence, catalog, verdict);
	} else if (evidence->origin == PP_ORIGIN_TASK) {
		verdict->waker = evidence->waker;
		/* Some traces do not tell a thread from an interrupt that came while it ran. */
		say(verdict, "task",
		    catalog_lacks(catalog, "contexts") ? "woken while %s ran" : "woken by %s",
		    thread_name(evidence->waker) ?: "(unknown)");
	} else if (evidence->origin == PP_ORIGIN_SOFTIRQ) {
		judge_softirq(evidence->origin_id, verdict);
	} else {
		judge_entry(evidence, catalog, entry, verdict);
	}
	/* The second is the timer that samples code. */
	if (thread_in_profiler(verdict->thread) ||
	    (streq(verdict->callback, "perf_swevent_hrtimer") &&
	     catalog_info(catalog, "sampling") && !catalog_info(catalog, "imported")))
		say(verdict, verdict->kind, "powerprof");
}
