// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names the idle states and, when nothing traces sleeps, polls the kernel's statistics of them.
 * libcpupower finds the states. It reads an error as 0, so the counters are polled directly.
 */
#include "sdk/sysfs.h"
#include "sdk/topology.h"

#include <cpuidle.h>
#include <errno.h>
#include <powerprof/plugin.h>
#include <sched.h>

#define STATE_DIR PP_CPU_DIR "/cpu%d/cpuidle/state%u"

struct statistic {
	struct pp_polled file;
	int id, cpu;
};

struct cpuidle {
	struct statistic *statistics; /* each CPU's are together */
	size_t count;
	struct pp_polled online;
};

static void add_statistic(struct pp_host *host, struct pp_counter counter, const char *file)
{
	struct cpuidle *self = host->state;
	struct statistic statistic = { .cpu = (int)counter.cpu };

	if (pp_polled_open(&statistic.file, STATE_DIR "/%s", statistic.cpu, counter.index, file))
		return;
	counter.flags = PP_COUNTER_PER_CPU;
	statistic.id = host->add_counter(host, &counter);
	*APPEND(self->statistics, self->count) = statistic;
}

static void add_state(struct pp_host *host, int cpu, unsigned int index, bool poll)
{
	struct pp_record record = { .kind = PP_RECORD_IDLE_STATE,
				    .cpu = cpu,
				    .idle_state.index = index };
	struct pp_counter counter = { .cpu = cpu, .index = index };
	AUTO_FREE char *name = cpuidle_state_name(cpu, index);

	/* The library mistakes an old ERANGE for its own. */
	errno = 0;
	record.idle_state.latency_us = cpuidle_state_latency(cpu, index);
	record.idle_state.residency_us = pp_number_or(0, STATE_DIR "/residency", cpu, index);
	record.idle_state.flags =
		(streq(name, "POLL") || streq(name, "snooze") ? PP_IDLE_POLLS : 0) |
		(cpuidle_is_state_disabled(cpu, index) > 0 ? PP_IDLE_DISABLED : 0);
	record.name = counter.name = name ?: "(unnamed)";
	host->emit(host, &record);
	if (!poll)
		return;
	counter.role = PP_ROLE_IDLE_ENTRIES;
	add_statistic(host, counter, "usage");
	counter.role = PP_ROLE_IDLE_TIME;
	counter.scale = 1e-6;
	add_statistic(host, counter, "time");
}

static int probe(struct pp_host *host)
{
	bool poll = (host->types & PP_COLLECT_SLEEP) && !host->provided(host, "wakeups"),
	     any = false;
	struct cpuidle *self = host->state;
	struct pp_cpus present;

	pp_cpus_present(&present);
	pp_for_each_cpu(cpu, &present) {
		unsigned int count = cpuidle_state_count(cpu);

		for (unsigned int i = 0; i < MIN(count, PP_MAX_IDLE_STATES); i++)
			add_state(host, cpu, i, poll);
		any |= count > 0;
	}
	if (!any)
		return host->refuse(
			host, "the kernel has no idle driver, as in most virtual machines", NULL);
	pp_polled_open(&self->online, PP_CPU_DIR "/online");
	return 0;
}

/* The statistics move only when a sleep ends, so at an edge each CPU is woken by a visit. */
static void visit(int cpu)
{
	struct pp_cpus only = { 0 };

	pp_cpus_add(&only, cpu);
	sched_setaffinity(0, sizeof(only.bits), (cpu_set_t *)only.bits);
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	struct cpuidle *self = host->state;
	struct pp_cpus online, allowed;
	bool visiting, online_known;
	char list[4096];

	if (!self->count)
		return;
	online_known = pp_polled_read(&self->online, list, sizeof(list)) > 0;
	pp_cpus_parse(&online, list);
	visiting = moment->edge &&
		   !sched_getaffinity(0, sizeof(allowed.bits), (cpu_set_t *)allowed.bits);
	for (size_t i = 0; i < self->count; i++) {
		struct statistic *statistic = &self->statistics[i];
		int64_t value;

		if (visiting && (!i || statistic[-1].cpu != statistic->cpu))
			visit(statistic->cpu);
		/* An offline CPU's statistics stand still, which would look like full load. */
		if ((online_known && !pp_cpus_has(&online, statistic->cpu)) ||
		    pp_polled_number(&statistic->file, &value))
			host->fail(host, statistic->id);
		else
			host->update(host, statistic->id, value);
	}
	if (visiting)
		sched_setaffinity(0, sizeof(allowed.bits), (cpu_set_t *)allowed.bits);
}

static void stop(struct pp_host *host)
{
	struct cpuidle *self = host->state;

	for (size_t i = 0; i < self->count; i++)
		pp_polled_close(&self->statistics[i].file);
	free(self->statistics);
	pp_polled_close(&self->online);
}

PP_PLUGIN(.name = "cpuidle", .provides = "idle",
	  .types = PP_COLLECT_SLEEP | PP_COLLECT_ENERGY | PP_COLLECT_HOTSPOTS,
	  .flags = PP_PLUGIN_EXCLUSIVE, .priority = 60, .state_size = sizeof(struct cpuidle),
	  .probe = probe, .sample = sample, .stop = stop);
