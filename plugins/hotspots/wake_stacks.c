// SPDX-License-Identifier: GPL-2.0-only
/* Where threads go to sleep, set timers and wake each other. Only a change is stored. */
#include "hotspots.h"
#include "sdk/refuse.h"

#include <inttypes.h>

/* Times on the calendar are larger than any uptime. */
#define FIRST_CALENDAR_TIME (1ULL << 60)
/* The most that passes between a call's working out its deadline and the timer's start. */
#define ARMING_DELAY (30 * NS_PER_US)
#define IN_THREAD "!(common_flags & 24)"

struct sleeper {
	uint32_t key;
	uint64_t timeout_ns; /* of the sleep that is about to begin */
	struct {
		uint32_t stack;
		uint64_t timeout_ns;
	} stored[PP_STACK_USES];
	UT_hash_handle hh;
};

static struct sleeper *sleeper_of(struct hotspots *self, uint32_t tid)
{
	struct sleeper *sleeper;

	hash_find(self->sleepers, &tid, sleeper);
	if (!sleeper) {
		sleeper = xcalloc(1, sizeof(*sleeper));
		sleeper->key = tid;
		hash_add(self->sleepers, sleeper);
	}
	return sleeper;
}

static void store(struct hotspots *self, struct sleeper *sleeper, enum pp_stack_use use,
		  uint64_t timeout_ns)
{
	uint32_t stack = stacks_intern(&self->stacks, self->sample, false);

	if (sleeper->stored[use].stack == stack && sleeper->stored[use].timeout_ns == timeout_ns)
		return;
	sleeper->stored[use].stack = stack;
	sleeper->stored[use].timeout_ns = timeout_ns;
	self->host->emit(self->host, &(struct pp_record){ .kind = PP_RECORD_STACK_USE,
							  .time = self->sample->time,
							  .stack_use = { sleeper->key, use, stack,
									 timeout_ns } });
}

/* What is left by now is a little short, so this is the roundest time that can have been asked. */
static uint64_t asked_for(uint64_t deadline, uint64_t now)
{
	uint64_t left, unit = NS_PER_S;

	if (deadline >= FIRST_CALENDAR_TIME)
		deadline -= calendar_offset_ns();
	left = deadline > now ? deadline - now : 0;
	while (unit > NS_PER_US && roundup(left, unit) - left > MIN(ARMING_DELAY, left / 16))
		unit /= 10;
	return roundup(left, unit);
}

static void on_timer(void *context, const struct pp_hit *hit)
{
	struct hotspots *self = context;
	uint64_t timeout_ns = asked_for(hit->number[1], hit->time);

	if (hit->number[0] == self->sleep_callback)
		sleeper_of(self, hit->tid)->timeout_ns = timeout_ns;
	else
		store(self, sleeper_of(self, hit->tid), PP_STACK_ARMED, timeout_ns);
}

static void on_switch(void *self, const struct pp_hit *hit)
{
	struct sleeper *sleeper = sleeper_of(self, hit->tid);

	store(self, sleeper, PP_STACK_SLEPT, sleeper->timeout_ns);
	sleeper->timeout_ns = 0;
}

static void on_waking(void *self, const struct pp_hit *hit)
{
	store(self, sleeper_of(self, hit->number[0]), PP_STACK_WOKEN_BY, 0);
}

static const struct pp_tracepoint tracepoints[WAKE_TRACEPOINTS] = {
	{ "sched/sched_switch", on_switch, .required = true },
	{ "sched/sched_waking", on_waking, .fields = { "pid" } },
	{ "timer/hrtimer_start", on_timer, .fields = { "function", "softexpires" } },
};

static int add_tracepoint(struct hotspots *self, size_t index, bool with_stack, const char *filter)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					.config = self->layouts[index].id,
					.sample_period = 1,
					.exclude_callchain_kernel = 1 };

	return events_add(&self->events, attr, with_stack ? self->stack_bytes : 0, NULL, filter);
}

static int add_timers(struct hotspots *self)
{
	const struct kallsyms *kernel = &self->stacks.kernel;
	AUTO_FREE char *sleeps = NULL, *lasting = NULL;

	self->sleep_callback = kallsyms_address(kernel, "hrtimer_wakeup");
	if (!self->sleep_callback) {
		hotspots_say(self, PP_RECORD_NOTE,
			     "The kernel hides its symbols (kernel.kptr_restrict), so timeouts are "
			     "not known.",
			     NULL);
		return 0;
	}
	sleeps = xasprintf("function == %#" PRIx64, self->sleep_callback);
	lasting = xasprintf("(function == %#" PRIx64 " || function == %#" PRIx64
			    " || function == %#" PRIx64 ") && " IN_THREAD,
			    kallsyms_address(kernel, "timerfd_tmrproc"),
			    kallsyms_address(kernel, "posix_timer_fn"),
			    kallsyms_address(kernel, "it_real_fn"));
	return add_tracepoint(self, 2, false, sleeps) ?: add_tracepoint(self, 2, true, lasting);
}

int wake_stacks_add(struct hotspots *self)
{
	AUTO_CLOSE int tracefs = pp_tracefs_open();
	int error = MIN(tracefs, 0);

	for (size_t i = 0; i < WAKE_TRACEPOINTS && !error; i++)
		error = pp_layout_read(&self->layouts[i], tracefs, &tracepoints[i]);
	/* A thread that is only preempted has not gone to sleep, nor has one that ends. */
	error = error ?: add_tracepoint(self, 0, true, "prev_state & 3") ?: add_tracepoint(self, 1, true, IN_THREAD) ?: add_timers(self);
	if (error)
		return pp_refuse_errno(self->host, "cannot trace the stacks of sleeps", -error);
	self->layout_count = WAKE_TRACEPOINTS;
	hotspots_say(self, PP_RECORD_INFO, "wake_stacks",
		     self->host->app_pid_count ? "app" : "all");
	return 0;
}

bool wake_stacks_take(struct hotspots *self, const struct sample *sample)
{
	struct pp_hit hit = { .time = sample->time };

	if (!pp_layouts_decode(self->layouts, self->layout_count, sample->raw, sample->raw_size,
			       &hit))
		return false;
	self->sample = sample;
	hit.tracepoint->handle(self, &hit);
	return true;
}

void wake_stacks_forget(struct hotspots *self, uint64_t time)
{
	if (self->sleepers)
		self->host->emit(self->host,
				 &(struct pp_record){ .kind = PP_RECORD_STACK_USE, .time = time });
	wake_stacks_release(self);
}

void wake_stacks_release(struct hotspots *self)
{
	hash_release(self->sleepers, free);
}
