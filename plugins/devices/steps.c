// SPDX-License-Identifier: GPL-2.0-only
/* Times the steps of a suspend, from the tracepoint power:suspend_resume. */
#include "devices.h"
#include "sdk/tracefs.h"

#define RING_BYTES (32 * 1024UL)

enum action {
	ACTION_ENTER,
	ACTION_MACHINE,
	ACTION_THAW,
};

static const char *const action_names[] = { "suspend_enter", "machine_suspend", "thaw_processes" };

struct step_tracer {
	struct pp_tracer *tracer;
	/* A hit names its action by the address of a string, of which each place has its own. */
	struct action_address {
		uint64_t address;
		enum action action;
	} * actions;
	size_t action_count;
};

/* As /sys/power/mem_sleep names the kernel's suspend_state_t. Hibernation passes 4. */
static const char *state_name(uint64_t value)
{
	static const char *const names[] = { NULL, "s2idle", "shallow", "deep", "disk" };

	return value < ARRAY_SIZE(names) ? names[value] : NULL;
}

static void begin_attempt(struct steps *steps, const struct pp_hit *hit)
{
	/* The last was refused before anything was frozen, which leaves no other trace. */
	if (steps->phase_from && steps->phase == PHASE_ENTERING && steps->count) {
		steps->phase_from = 0;
		steps->count--;
	}
	steps_turn(steps, PHASE_ENTERING, hit->time);
	if (!steps->count++)
		steps->began = hit->time;
	steps->state = state_name(hit->number[1]);
	steps->entered = true;
}

static void take_step(struct steps *steps, enum action action, bool begins,
		      const struct pp_hit *hit)
{
	if (action == ACTION_ENTER && begins) {
		begin_attempt(steps, hit);
	} else if (action == ACTION_MACHINE) {
		/* Suspend-to-idle comes here again for each interrupt that is no reason to wake. */
		if (begins && steps->phase == PHASE_RESUMING)
			steps->phase = PHASE_ASLEEP;
		steps_turn(steps, begins ? PHASE_ASLEEP : PHASE_RESUMING, hit->time);
		steps->state = steps->state ?: state_name(hit->number[1]);
		steps->slept |= !begins;
	} else if (action == ACTION_THAW && !begins && steps->phase_from) {
		steps_turn(steps, PHASE_ENTERING, hit->time);
		steps->phase_from = 0;
		steps->finished = true;
	}
}

static void on_step(void *context, const struct pp_hit *hit)
{
	struct devices *self = context;
	const struct step_tracer *tracer = self->tracer;

	for (size_t i = 0; i < tracer->action_count; i++) {
		if (tracer->actions[i].address == hit->number[0]) {
			take_step(&self->steps, tracer->actions[i].action, hit->number[2], hit);
			return;
		}
	}
}

/* With steps missing, the time to enter could be that of several suspends and all between. */
static void on_interrupted(void *context, int cpu __attribute__((unused)), uint64_t count)
{
	struct devices *self = context;

	if (count)
		self->steps.entered = false;
}

/* Lines of: 0xADDRESS : "TEXT" */
static void read_actions(struct step_tracer *tracer)
{
	AUTO_CLOSE int tracefs = pp_tracefs_open();
	AUTO_FREE char *lines = pp_read_text("/proc/self/fd/%d/printk_formats", tracefs);
	char *line;

	for (char *rest = lines; (line = strsep(&rest, "\n"));) {
		uint64_t address = strtoull(strsep(&line, "\""), NULL, 16);
		const char *text = strsep(&line, "\"");

		for (size_t i = 0; i < ARRAY_SIZE(action_names); i++)
			if (streq(text, action_names[i]))
				*APPEND(tracer->actions, tracer->action_count) =
					(struct action_address){ address, i };
	}
}

void steps_start(struct devices *self)
{
	static const struct pp_tracepoint tracepoint = {
		"power/suspend_resume", on_step, { "action", "val", "start" }, .required = true
	};
	struct pp_tracer_config config = { &tracepoint, 1, RING_BYTES, self,
					   .interrupted = on_interrupted };
	AUTO_FREE char *states = pp_read_text("/sys/power/state");
	struct pp_tracer *tracer = states && *states ? pp_tracer_new(self->host, &config) : NULL;

	if (!tracer || pp_tracer_start(tracer)) {
		pp_tracer_free(tracer);
		return;
	}
	self->tracer = xcalloc(1, sizeof(*self->tracer));
	self->tracer->tracer = tracer;
	read_actions(self->tracer);
}

void steps_drain(struct devices *self, const struct pp_moment *checkpoint)
{
	if (self->tracer)
		pp_tracer_drain(self->tracer->tracer, checkpoint);
}

void steps_release(struct devices *self)
{
	if (!self->tracer)
		return;
	pp_tracer_free(self->tracer->tracer);
	free(self->tracer->actions);
	free(self->tracer);
}
