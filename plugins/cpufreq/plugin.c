// SPDX-License-Identifier: GPL-2.0-only
/*
 * The time at each requested frequency. A CPU is followed by the kernel's statistics until the
 * tracepoint has fired for it: only that tells the frequency for sure, and it may never fire.
 */
#include "sdk/pace.h"
#include "sdk/sysfs.h"
#include "sdk/tracepoints.h"

#include <cpufreq.h>
#include <errno.h>

#define POLICY_DIR PP_CPU_DIR "/cpu%d/cpufreq"
#define RING_BYTES (128 * 1024UL)
/* They count in steps of 10 ms. */
#define STATISTICS_PERIOD (100 * NS_PER_MS)

struct cpu {
	struct pp_polled statistics;
	struct step {
		uint64_t khz;
		int id;
	} * steps;
	size_t step_count;
	uint64_t khz; /* as last traced, or 0 */
	uint64_t changed;
	uint64_t since; /* from when "khz" is still to be emitted; 0 while the statistics serve */
};

struct cpufreq {
	struct pp_host *host;
	struct pp_cpus present;
	struct cpu *cpus;
	struct pp_tracer *tracer;
	uint64_t last_read;
};

static void emit_until(struct cpufreq *self, int number, uint64_t time)
{
	struct cpu *cpu = &self->cpus[number];

	if (!cpu->since || cpu->since >= time)
		return;
	self->host->emit(self->host, &(struct pp_record){ .kind = PP_RECORD_FREQUENCY,
							  .cpu = number,
							  .start = cpu->since,
							  .time = time,
							  .frequency.khz = cpu->khz });
	cpu->since = time;
}

/* It may fire on any CPU of the policy, so the hit's own CPU says nothing. */
static void on_frequency(void *context, const struct pp_hit *hit)
{
	struct cpufreq *self = context;
	int number = (int)hit->number[1];

	if (!pp_cpus_has(&self->present, number) || self->cpus[number].khz == hit->number[0])
		return;
	emit_until(self, number, hit->time);
	self->cpus[number].khz = hit->number[0];
	self->cpus[number].changed = hit->time;
	if (!self->cpus[number].step_count)
		self->cpus[number].since = hit->time;
}

static void on_interrupted(void *context, int number, uint64_t count)
{
	struct cpufreq *self = context;

	if (count)
		self->host->emit(self->host, &(struct pp_record){ .kind = PP_RECORD_LOST,
								  .lost.count = count });
	/* Lost hits may have been about any CPU; one that went offline affects only itself. */
	pp_for_each_cpu(cpu, &self->present)
		if (count || cpu == number)
			self->cpus[cpu].khz = self->cpus[cpu].since = 0;
}

static const struct pp_tracepoint tracepoint = {
	"power/cpu_frequency", on_frequency, { "state", "cpu_id" }, .required = true
};

static void add_steps(struct pp_host *host, int number, struct cpu *cpu)
{
	struct pp_counter counter = { .name = "time_in_state",
				      .role = PP_ROLE_FREQUENCY_TIME,
				      .flags = PP_COUNTER_PER_CPU,
				      .cpu = number,
				      .scale = 1.0 / (double)sysconf(_SC_CLK_TCK) };
	struct cpufreq_stats *table;
	unsigned long long total;

	if (pp_polled_open(&cpu->statistics, POLICY_DIR "/stats/time_in_state", number))
		return;
	errno = 0;
	table = cpufreq_get_stats(number, &total);
	for (const struct cpufreq_stats *row = table; row; row = row->next) {
		counter.index = row->frequency;
		*APPEND(cpu->steps, cpu->step_count) =
			(struct step){ row->frequency, host->add_counter(host, &counter) };
	}
	cpufreq_put_stats(table);
}

/* With hardware-managed P-states, the kernel requests no frequency. */
static bool driver_requests(int cpu)
{
	AUTO_FREE char *preference = pp_read_text(POLICY_DIR "/energy_performance_preference", cpu);
	char *driver = cpufreq_get_driver(cpu);
	bool requests = driver && !preference;

	cpufreq_put_driver(driver);
	return requests;
}

static int probe(struct pp_host *host)
{
	struct cpufreq *self = host->state;
	struct pp_tracer_config config = { &tracepoint, 1, RING_BYTES, self,
					   .interrupted = on_interrupted };
	bool any_steps = false, any_requests = false;
	glob_t policies;

	self->host = host;
	pp_cpus_present(&self->present);
	self->cpus = xcalloc(self->present.end, sizeof(*self->cpus));
	pp_for_each_cpu(cpu, &self->present) {
		add_steps(host, cpu, &self->cpus[cpu]);
		any_steps |= self->cpus[cpu].step_count > 0;
		any_requests = any_requests || driver_requests(cpu);
	}
	if (any_requests)
		self->tracer = pp_tracer_new(host, &config);
	if (any_steps || any_requests)
		return any_steps || self->tracer ? 0 : -1;

	pp_glob(&policies, PP_CPU_DIR "/cpu[0-9]*/cpufreq/scaling_driver");
	host->refuse(host,
		     policies.gl_pathc
			     ? "the processor picks its own frequency, so none is requested"
			     : "the kernel has no frequency driver, as in most virtual machines",
		     policies.gl_pathc
			     ? "as root, the residency plugin gives the achieved frequency"
			     : NULL);
	globfree(&policies);
	return -1;
}

static int start(struct pp_host *host)
{
	struct cpufreq *self = host->state;

	return self->tracer ? pp_tracer_start(self->tracer) : 0;
}

/* Lines of "kHz ticks", in the order that the probe saw. */
static void read_statistics(struct pp_host *host, struct cpu *cpu)
{
	char text[4096], *next = text;

	pp_polled_read(&cpu->statistics, text, sizeof(text));
	for (size_t i = 0; i < cpu->step_count; i++) {
		char *ticks_text;
		uint64_t khz = strtoull(next, &ticks_text, 10),
			 ticks = strtoull(ticks_text, &next, 10);

		if (khz == cpu->steps[i].khz && next != ticks_text)
			host->update(host, cpu->steps[i].id, ticks);
		else
			host->fail(host, cpu->steps[i].id);
	}
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	struct cpufreq *self = host->state;

	if (!pp_is_due(&self->last_read, moment, STATISTICS_PERIOD))
		return;
	pp_for_each_cpu(number, &self->present) {
		struct cpu *cpu = &self->cpus[number];

		/* Without a baseline, statistics that serve again later cannot count this time
		 * twice. */
		for (size_t i = 0; cpu->since && i < cpu->step_count; i++)
			host->fail(host, cpu->steps[i].id);
		if (!cpu->since && cpu->step_count)
			read_statistics(host, cpu);
	}
}

static void drain(struct pp_host *host, const struct pp_moment *checkpoint)
{
	struct cpufreq *self = host->state;

	if (!self->tracer)
		return;
	pp_tracer_drain(self->tracer, checkpoint);
	if (!checkpoint)
		return;
	pp_for_each_cpu(number, &self->present) {
		struct cpu *cpu = &self->cpus[number];

		emit_until(self, number, checkpoint->time);
		/* The tracepoint takes over where the statistics were last read. */
		if (cpu->khz && !cpu->since)
			cpu->since = MAX(self->last_read, cpu->changed);
	}
}

static void stop(struct pp_host *host)
{
	struct cpufreq *self = host->state;

	pp_tracer_free(self->tracer);
	pp_for_each_cpu(cpu, &self->present) {
		pp_polled_close(&self->cpus[cpu].statistics);
		free(self->cpus[cpu].steps);
	}
	free(self->cpus);
}

PP_PLUGIN(.name = "cpufreq", .provides = "frequency", .types = PP_COLLECT_ANY, .priority = 50,
	  .state_size = sizeof(struct cpufreq), .probe = probe, .start = start, .sample = sample,
	  .drain = drain, .stop = stop);
