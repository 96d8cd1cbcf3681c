// SPDX-License-Identifier: GPL-2.0-only
/* A plugin that counts its own readings, and goes wrong in the way that -knob fail=HOW says. */
#include <powerprof/plugin.h>
#include <signal.h>
#include <string.h>

struct failing {
	int id;
	uint64_t readings;
};

static bool fails(struct pp_host *host, const char *how)
{
	return !strcmp(host->knob(host, "fail") ?: "", how);
}

static int probe(struct pp_host *host)
{
	struct failing *self = host->state;

	self->id = host->add_counter(host, &(struct pp_counter){ .name = "readings", .unit = "n" });
	return fails(host, "probe") ? -1 : 0;
}

static int start(struct pp_host *host)
{
	return fails(host, "start") ? host->refuse(host, "its sensor is busy", "try later") : 0;
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	struct failing *self = host->state;

	if (fails(host, "crash") && moment->edge && self->readings)
		raise(SIGSEGV);
	if (fails(host, "nonsense")) {
		host->update(host, -1, 1);
		host->fail(host, 1 << 30);
		host->emit(host, &(struct pp_record){ PP_RECORD_SLEEP, .cpu = 1 << 20 });
		host->emit(host, &(struct pp_record){ .kind = 1000 });
		host->emit(host, &(struct pp_record){ PP_RECORD_RUN, .start = 2, .time = 1 });
	}
	if (fails(host, "sample"))
		host->fail(host, self->id);
	else
		host->update(host, self->id, ++self->readings);
}

PP_PLUGIN(.name = "failing", .provides = "readings", .types = PP_COLLECT_ANY,
	  .state_size = sizeof(struct failing), .probe = probe, .start = start, .sample = sample);
