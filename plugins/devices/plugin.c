// SPDX-License-Identifier: GPL-2.0-only
/* What else keeps a machine awake: devices, wakeup sources, and suspends that go wrong. */
#include "devices.h"
#include "sdk/pace.h"

/* Each reading opens hundreds of files, and the kernel's totals lose nothing in between. */
#define PERIOD NS_PER_S

static int probe(struct pp_host *host)
{
	struct devices *self = host->state;

	self->host = host;
	self->resume_alarm = -1;
	self->uevents = -1;
	if (access("/sys/devices/system/cpu/cpu0/power", F_OK) && access("/sys/power", F_OK))
		return host->refuse(host, "this kernel has no power management of devices",
				    "build it with CONFIG_PM");
	return 0;
}

static int start(struct pp_host *host)
{
	runtime_search(host->state);
	steps_start(host->state);
	suspend_start(host->state);
	return 0;
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	struct devices *self = host->state;

	suspend_notice(self, moment);
	if (!pp_is_due(&self->last_read, moment, PERIOD))
		return;
	runtime_read(self, moment->time);
	wakelocks_read(self, moment->time, NULL);
	/* It takes long, and would come between an edge and the readings of other plugins. */
	if (!moment->edge)
		runtime_search(self);
}

static void drain(struct pp_host *host, const struct pp_moment *checkpoint)
{
	suspend_notice(host->state, checkpoint ?: &(struct pp_moment){ .time = now_ns() });
	if (checkpoint)
		steps_drain(host->state, checkpoint);
}

static void stop(struct pp_host *host)
{
	steps_release(host->state);
	suspend_release(host->state);
	wakelocks_release(host->state);
	runtime_release(host->state);
}

PP_PLUGIN(.name = "devices", .provides = "devices,wakelocks,suspend", .types = PP_COLLECT_DEVICES,
	  .priority = 10, .state_size = sizeof(struct devices), .probe = probe, .start = start,
	  .sample = sample, .drain = drain, .stop = stop);
