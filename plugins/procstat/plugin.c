// SPDX-License-Identifier: GPL-2.0-only
/* Each CPU's idle time from /proc/stat, which anyone can read, for when nothing traces sleeps. */
#include "sdk/pace.h"
#include "sdk/refuse.h"
#include "sdk/sysfs.h"
#include "sdk/topology.h"

#include <powerprof/plugin.h>

/* Ten 20-digit columns and a name. */
#define LINE_BYTES 224
/* It counts in steps of 10 ms, so reading it more often only shows the steps. */
#define PERIOD (100 * NS_PER_MS)

struct procstat {
	struct pp_polled file;
	struct pp_cpus cpus;
	int *ids;
	char *text;
	size_t size;
	uint64_t last_read;
};

static int probe(struct pp_host *host)
{
	struct procstat *self = host->state;
	int error;

	if (host->provided(host, "wakeups"))
		return 0;
	error = pp_polled_open(&self->file, "/proc/stat");
	if (error)
		return pp_refuse_errno(host, "/proc/stat", -error);
	pp_cpus_present(&self->cpus);
	self->size = (size_t)(self->cpus.end + 2) * LINE_BYTES;
	self->text = xcalloc(self->size, 1);
	self->ids = xcalloc(self->cpus.end, sizeof(*self->ids));
	pp_for_each_cpu(cpu, &self->cpus)
		self->ids[cpu] = host->add_counter(
			host, &(struct pp_counter){ .name = "idle",
						    .role = PP_ROLE_ANY_IDLE_TIME,
						    .flags = PP_COUNTER_PER_CPU,
						    .cpu = cpu,
						    .scale = 1.0 / (double)sysconf(_SC_CLK_TCK) });
	return 0;
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	struct procstat *self = host->state;
	struct pp_cpus seen = { 0 };

	if (!pp_is_due(&self->last_read, moment, PERIOD))
		return;
	pp_polled_read(&self->file, self->text, self->size);
	for (char *line = self->text; (line = strstr(line, "\ncpu"));) {
		int cpu = (int)strtol(line + strlen("\ncpu"), &line, 10);
		uint64_t ticks[5]; /* user, nice, system, idle, iowait */

		for (size_t i = 0; i < ARRAY_SIZE(ticks); i++)
			ticks[i] = strtoull(line, &line, 10);
		if (!pp_cpus_has(&self->cpus, cpu))
			continue;
		pp_cpus_add(&seen, cpu);
		host->update(host, self->ids[cpu], ticks[3] + ticks[4]);
	}
	pp_for_each_cpu(cpu, &self->cpus)
		if (!pp_cpus_has(&seen, cpu))
			host->fail(host, self->ids[cpu]);
}

static void stop(struct pp_host *host)
{
	struct procstat *self = host->state;

	pp_polled_close(&self->file);
	free(self->ids);
	free(self->text);
}

PP_PLUGIN(.name = "procstat", .provides = "cpu-time", .types = PP_COLLECT_ANY, .priority = 10,
	  .state_size = sizeof(struct procstat), .probe = probe, .sample = sample, .stop = stop);
