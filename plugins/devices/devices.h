/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the devices plugin share. */
#ifndef DEVICES_DEVICES_H
#define DEVICES_DEVICES_H

#include "sdk/hash.h"
#include "sdk/supplies.h"

#include <math.h>
#include <powerprof/plugin.h>

/* What the batteries hold, in microwatt-hours. Unknown is NAN. */
struct charge {
	double stored, full;
};

/* What a suspend is measured against: all as it was a moment before. */
struct baseline {
	uint64_t time, suspended_ns;
	int64_t hardware_us; /* negative if the platform does not tell */
	struct charge charge;
};

/* What the kernel's tracepoint showed of the suspends since the last was recorded. */
struct steps {
	const char *state;
	uint64_t count;
	uint64_t began;
	uint64_t phase_from; /* when the present phase began, or 0 */
	enum phase {
		PHASE_ENTERING,
		PHASE_ASLEEP, /* time passes here only if the clock was not stopped */
		PHASE_RESUMING,
		PHASES,
	} phase;
	uint64_t ns[PHASES];
	bool entered, slept, finished;
};

struct devices {
	struct pp_host *host;
	uint64_t last_read;

	struct device *devices;
	uint64_t device_ids;
	int64_t uevents; /* the kernel's count at the last search for devices */

	struct wakelock *wakelocks;
	uint64_t wakelock_ids, wakelocks_read;

	struct pp_supplies supplies;
	struct baseline baseline;
	int resume_alarm;
	struct step_tracer *tracer;
	struct steps steps;
};

/* runtime.c */
void runtime_search(struct devices *self);
void runtime_read(struct devices *self, uint64_t time);
void runtime_release(struct devices *self);

/* wakelocks.c. The lists are of names, with commas between; the caller frees them. */
struct signals {
	char *woke;	 /* those that the kernel blames for ending a suspend */
	char *signalled; /* those that had any event */
};

/* "signals" may be NULL. It tells what happened since the last reading. */
void wakelocks_read(struct devices *self, uint64_t time, struct signals *signals);
void wakelocks_release(struct devices *self);

/* charge.c. Unknown unless the machine runs on its batteries alone. */
struct charge charge_read(struct pp_supplies *supplies);

/* suspend.c */
void suspend_start(struct devices *self);
/* Records a suspend if there was one. Call before anything else is read. */
void suspend_notice(struct devices *self, const struct pp_moment *moment);
void suspend_release(struct devices *self);

/* steps.c. Without privilege there is no tracer, and "steps" stays empty. */
#ifdef WITHOUT_STEPS
#define steps_start(self) ((void)(self))
#define steps_drain(self, checkpoint) ((void)(self))
#define steps_release(self) ((void)(self))
#else
void steps_start(struct devices *self);
/* A "checkpoint" also takes up the CPUs that a suspend took offline. */
void steps_drain(struct devices *self, const struct pp_moment *checkpoint);
void steps_release(struct devices *self);
#endif

/* The last part of the path that a link in sysfs leads to, or NULL. The caller frees it. */
static inline char *link_name(const char *folder, const char *link)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, link), *target = realpath(path, NULL);

	return target ? xstrdup(basename(target)) : NULL;
}

static inline void steps_turn(struct steps *steps, enum phase next, uint64_t time)
{
	time = MAX(time, steps->phase_from);
	if (steps->phase_from)
		steps->ns[steps->phase] += time - steps->phase_from;
	steps->phase = next;
	steps->phase_from = time;
}

#endif
