// SPDX-License-Identifier: GPL-2.0-only
/*
 * The settings that advice needs. The kernel answers each from memory, so reading wakes no CPU.
 * That leaves out energy_performance_preference, which intel_pstate fetches on its CPU.
 */
#include "holders.h"
#include "sdk/sysfs.h"
#include "sdk/topology.h"

#include <fcntl.h>
#include <powerprof/plugin.h>

#define LATENCY_DEVICE "/dev/cpu_dma_latency"
/* What it gives while nothing asks for a limit. */
#define NO_LATENCY_LIMIT_US 2000000000

static const struct {
	const char *name, *file;
} per_cpu[] = {
	{ "resume_latency_us", "power/pm_qos_resume_latency_us" },
	/* Without the first of these, the rest are not looked for. */
	{ "governor", "cpufreq/scaling_governor" },
	{ "governors", "cpufreq/scaling_available_governors" },
	{ "driver", "cpufreq/scaling_driver" },
	{ "min_khz", "cpufreq/scaling_min_freq" },
	{ "max_khz", "cpufreq/scaling_max_freq" },
	{ "lowest_khz", "cpufreq/cpuinfo_min_freq" },
	{ "highest_khz", "cpufreq/cpuinfo_max_freq" },
};

struct settings {
	struct pp_cpus present;
	char *(*values)[ARRAY_SIZE(per_cpu)]; /* by CPU, as last recorded */
	int32_t latency_limit_us;	      /* likewise; -1 before the first */
	bool begun;
};

static void record(struct pp_host *host, const struct pp_moment *moment, int cpu, const char *name,
		   const char *value, const char *holders)
{
	host->emit(host, &(struct pp_record){ .kind = PP_RECORD_SETTING,
					      .cpu = cpu,
					      .time = moment->time,
					      .text = { name, value, holders } });
}

static void read_cpu(struct pp_host *host, const struct pp_moment *moment, int cpu)
{
	char **known = ((struct settings *)host->state)->values[cpu];

	for (size_t i = 0; i < ARRAY_SIZE(per_cpu); i++) {
		AUTO_FREE char *value = pp_read_text(PP_CPU_DIR "/cpu%d/%s", cpu, per_cpu[i].file);

		for (char *space = value; space && (space = strchr(space, ' '));)
			*space = ',';
		if (!streq(value ?: "", known[i] ?: ""))
			record(host, moment, cpu, per_cpu[i].name, value, NULL);
		set_text(&known[i], value);
		if (!value && streq(per_cpu[i].name, "governor"))
			return;
	}
}

/* Only the options about idling: the rest of the line may hold secrets. */
static void read_boot_options(struct pp_host *host, const struct pp_moment *moment)
{
	AUTO_FREE char *line = pp_read_text("/proc/cmdline"), *options = NULL;
	const char *word;

	for (char *rest = line; (word = strsep(&rest, " ")) && !streq(word, "--");)
		if (starts_with(word, "idle=") || starts_with(word, "cpuidle.off=") ||
		    starts_with(word, "intel_idle.max_cstate=") ||
		    starts_with(word, "processor.max_cstate="))
			append_text(&options, ",", word);
	if (options)
		record(host, moment, 0, "boot_options", options, NULL);
}

/* Opening the device adds a request for no limit, which changes nothing and wakes no CPU. */
static int32_t read_latency_limit(void)
{
	AUTO_CLOSE int fd = open(LATENCY_DEVICE, O_RDONLY | O_CLOEXEC);
	int32_t limit;

	return fd >= 0 && read(fd, &limit, sizeof(limit)) == sizeof(limit) ? limit : -1;
}

static void follow_latency_limit(struct pp_host *host, const struct pp_moment *moment)
{
	struct settings *self = host->state;
	int32_t limit = read_latency_limit();
	AUTO_FREE char *value = NULL, *holders = NULL;

	if (limit == self->latency_limit_us || limit < 0)
		return;
	self->latency_limit_us = limit;
	value = xasprintf("%d", limit);
	holders = limit < NO_LATENCY_LIMIT_US ? holders_of(LATENCY_DEVICE) : NULL;
	record(host, moment, 0, "latency_limit_us", value, holders);
}

static int probe(struct pp_host *host)
{
	struct settings *self = host->state;

	pp_cpus_present(&self->present);
	self->values = xcalloc(self->present.end, sizeof(*self->values));
	self->latency_limit_us = -1;
	return 0;
}

/* At an edge, this comes outside the measured window, where sample() would come inside it. */
static void drain(struct pp_host *host, const struct pp_moment *checkpoint)
{
	struct settings *self = host->state;

	if (!checkpoint)
		return;
	/* Also at each flush, as an app's own request is gone at both edges. */
	follow_latency_limit(host, checkpoint);
	if (!checkpoint->edge)
		return;
	if (!self->begun)
		read_boot_options(host, checkpoint);
	self->begun = true;
	pp_for_each_cpu(cpu, &self->present)
		read_cpu(host, checkpoint, cpu);
}

static void stop(struct pp_host *host)
{
	struct settings *self = host->state;

	pp_for_each_cpu(cpu, &self->present)
		for (size_t i = 0; i < ARRAY_SIZE(per_cpu); i++)
			free(self->values[cpu][i]);
	free(self->values);
}

PP_PLUGIN(.name = "settings", .provides = "settings", .types = PP_COLLECT_ANY, .priority = 5,
	  .state_size = sizeof(struct settings), .probe = probe, .drain = drain, .stop = stop);
