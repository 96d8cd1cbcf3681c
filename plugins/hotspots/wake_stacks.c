// SPDX-License-Identifier: GPL-2.0-only
/* Where threads go to sleep, set timers and wake each other. Only a change is stored. */
#include "hotspots.h"
#include "sdk/refuse.h"

#include <inttypes.h>

/* Times on the calendar are larger than any uptime. */
#define FIRST_CALENDAR_TIME (1ULL << 60)
#define IN_THREAD "!(common_flags & 24)"
/* A thread that sends to another on this machine wakes it from a softirq. */
#define NOT_IN_INTERRUPT "!(common_flags & 8)"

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

static void store(struct hotspots *self, uint32_t tid, enum pp_stack_use use, uint32_t stack,
		  uint64_t timeout_ns)
{
	struct sleeper *sleeper = sleeper_of(self, tid);

	if (sleeper->stored[use].stack == stack && sleeper->stored[use].timeout_ns == timeout_ns)
		return;
	sleeper->stored[use].stack = stack;
	sleeper->stored[use].timeout_ns = timeout_ns;
	self->host->emit(self->host,
			 &(struct pp_record){ .kind = PP_RECORD_STACK_USE,
					      .time = self->sample->time,
					      .stack_use = { tid, use, stack, timeout_ns } });
}

static void store_sampled(struct hotspots *self, uint32_t tid, enum pp_stack_use use,
			  uint64_t timeout_ns)
{
	store(self, tid, use, stacks_intern_user(&self->stacks, self->sample, NULL), timeout_ns);
}

static void on_timer(void *context, const struct pp_hit *hit)
{
	struct hotspots *self = context;
	uint64_t deadline = hit->number[1], timeout_ns;

	if (deadline >= FIRST_CALENDAR_TIME)
		deadline -= calendar_offset_ns();
	timeout_ns = timeout_asked_for(deadline, hit->time);
	if (hit->number[0] == self->callbacks.sleep)
		sleeper_of(self, hit->tid)->timeout_ns = timeout_ns;
	else
		store_sampled(self, hit->tid, PP_STACK_ARMED, timeout_ns);
}

static void on_switch(void *self, const struct pp_hit *hit)
{
	struct sleeper *sleeper = sleeper_of(self, hit->tid);

	store_sampled(self, hit->tid, PP_STACK_SLEPT, sleeper->timeout_ns);
	sleeper->timeout_ns = 0;
}

static void on_waking(void *self, const struct pp_hit *hit)
{
	store_sampled(self, hit->number[0], PP_STACK_WOKEN_BY, 0);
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
	const struct timer_callbacks *callbacks = &self->callbacks;
	AUTO_FREE char *sleeps = xasprintf("function == %#" PRIx64, callbacks->sleep);
	AUTO_FREE char *lasting =
		xasprintf("(function == %#" PRIx64 " || function == %#" PRIx64
			  " || function == %#" PRIx64 ") && " IN_THREAD,
			  callbacks->lasting[0], callbacks->lasting[1], callbacks->lasting[2]);

	if (!callbacks->sleep)
		return 0;
	return add_tracepoint(self, 2, false, sleeps) ?: add_tracepoint(self, 2, true, lasting);
}

static int sample_tracepoints(struct hotspots *self)
{
	AUTO_CLOSE int tracefs = pp_tracefs_open();
	int error = MIN(tracefs, 0);

	for (size_t i = 0; i < WAKE_TRACEPOINTS && !error; i++)
		error = pp_layout_read(&self->layouts[i], tracefs, &tracepoints[i]);
	self->layout_count = error ? 0 : WAKE_TRACEPOINTS;
	/* A thread that is only preempted has not gone to sleep, nor has one that ends. */
	error = error ?: add_tracepoint(self, 0, true, "prev_state & 3");
	return error ?: add_tracepoint(self, 1, true, NOT_IN_INTERRUPT) ?: add_timers(self);
}

static void find_callbacks(struct hotspots *self)
{
	const struct kallsyms *kernel = &self->stacks.kernel;

	stacks_need_kernel(&self->stacks);
	self->callbacks = (struct timer_callbacks){ kallsyms_address(kernel, "hrtimer_wakeup"),
						    { kallsyms_address(kernel, "timerfd_tmrproc"),
						      kallsyms_address(kernel, "posix_timer_fn"),
						      kallsyms_address(kernel, "it_real_fn") } };
	if (!self->callbacks.sleep)
		hotspots_say(self, PP_RECORD_NOTE,
			     "The kernel hides its symbols (kernel.kptr_restrict), so timeouts are "
			     "not known.",
			     NULL);
}

int wake_stacks_add(struct hotspots *self)
{
	int error;

	find_callbacks(self);
	self->cache = stack_cache_new(&self->events, self->stack_bytes, &self->callbacks);
	error = self->cache ? 0 : sample_tracepoints(self);
	if (error)
		return pp_refuse_errno(self->host, "cannot trace the stacks of sleeps", -error);
	hotspots_say(self, PP_RECORD_INFO, "wake_stacks",
		     self->host->app_pid_count ? "app" : "all");
	return 0;
}

bool wake_stacks_take(struct hotspots *self, const struct sample *sample)
{
	struct pp_hit hit = { .time = sample->time };
	struct stack_event event;

	self->sample = sample;
	if (self->cache && stack_cache_take(self->cache, &self->stacks, sample, &event))
		store(self, event.tid, event.use, event.stack, event.timeout_ns);
	else if (pp_layouts_decode(self->layouts, self->layout_count, sample->raw, sample->raw_size,
				   &hit))
		hit.tracepoint->handle(self, &hit);
	else
		return false;
	return true;
}

void wake_stacks_forget(struct hotspots *self, uint64_t time)
{
	if (self->sleepers)
		self->host->emit(self->host,
				 &(struct pp_record){ .kind = PP_RECORD_STACK_USE, .time = time });
	hash_release(self->sleepers, free);
	stack_cache_tell_again(self->cache);
}

void wake_stacks_release(struct hotspots *self)
{
	hash_release(self->sleepers, free);
	stack_cache_free(self->cache);
}
