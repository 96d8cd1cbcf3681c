// SPDX-License-Identifier: GPL-2.0-only
/* Achieved idle states, effective frequency and throttling, from perf's PMUs or else the MSRs. */
#include "residency.h"
#include "sdk/pace.h"
#include "sdk/refuse.h"

#include <errno.h>

#define SLOW_PERIOD (100 * NS_PER_MS)

void residency_add(struct residency *self, const struct pp_counter *counter, struct reading reading)
{
	reading.id = self->host->add_counter(self->host, counter);
	/* The driver has it already, and needs no wake-up to read it. */
	if (reading.id < 0 && counter->role != PP_ROLE_THROTTLED) {
		pp_register_close(&reading.reg);
		self->covered = true;
		return;
	}
	reading.mask = reading.mask ?: UINT64_MAX;
	*APPEND(self->readings, self->count) = reading;
}

static void note_error(struct residency *self, int error)
{
	if (!self->error && error != -EIO)
		self->error = error;
}

bool residency_open(struct residency *self, struct pp_register *reg, int cpu, const char *pmu,
		    const char *event, uint32_t address, uint64_t *value)
{
	struct pp_pmu_event found;
	int error = -EIO;

	/* An event counts from 0, and the kernel has checked that its register is there. */
	*value = 1;
	if (pmu && !pp_pmu_find(&found, pmu, event)) {
		error = pp_register_open_event(reg, &found, cpu);
		if (!error)
			return true;
	} else if (starts_with(pmu, "cstate") &&
		   pp_number_or(-1, "/sys/bus/event_source/devices/%s/type", pmu) >= 0) {
		/* The PMU lists the states that this model has. */
		return false;
	}
	note_error(self, error);
	if (!address)
		return false;
	*reg = pp_register_of_msr(&self->files, cpu, address);
	error = pp_register_read(reg, value);
	note_error(self, error);
	return !error;
}

static int probe(struct pp_host *host)
{
	struct residency *self = host->state;
	struct pp_cpus packages = { 0 };

	self->host = host;
	self->cpu = pp_x86_identify();
	if (!self->cpu.vendor)
		return host->refuse(
			host, "only Intel and AMD processors report achieved states and frequency",
			NULL);
	pp_cpus_online(&self->online);
	pp_for_each_cpu(cpu, &self->online) {
		int package = pp_package_of(cpu);

		if (!pp_cpus_has(&packages, package))
			pp_cpus_add(&self->package_leaders, cpu);
		pp_cpus_add(&packages, package);
	}
	add_achieved_frequency(self);
	if (host->types & PP_COLLECT_SLEEP)
		add_achieved_states(self);
	if (host->types & PP_COLLECT_FREQUENCY)
		add_throttling(self);
	if (self->count || self->covered)
		return 0;
	if (self->error)
		return pp_refuse_msr(host, -self->error);
	return host->refuse(host, "the registers are missing or read as 0, as in a virtual machine",
			    NULL);
}

static int read_one(struct reading *reading, uint64_t *value)
{
	int64_t number;
	int error, other;

	if (reading->file.path) {
		error = pp_polled_number(&reading->file, &number);
		*value = number;
		return error;
	}
	error = pp_register_read(&reading->reg, value);
	other = error && error != -EIO && reading->package >= 0
			? pp_first_cpu_of(reading->package, -1)
			: -1;
	if (other >= 0)
		reading->reg.cpu = other;
	return error;
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	struct residency *self = host->state;
	uint64_t value = 0;
	int error = 0;
	bool slow_due;

	if (!moment->thorough)
		return;
	slow_due = pp_is_due(&self->last_slow_read, moment, SLOW_PERIOD);
	for (size_t i = 0; i < self->count; i++) {
		struct reading *reading = &self->readings[i];

		if (reading->slow && !slow_due)
			continue;
		if (!reading->repeats)
			error = read_one(reading, &value);
		if (error)
			host->fail(host, reading->id);
		else
			host->update(host, reading->id,
				     reading->is_flag ? !!(value & reading->mask)
						      : value & reading->mask);
	}
}

static void stop(struct pp_host *host)
{
	struct residency *self = host->state;

	for (size_t i = 0; i < self->count; i++) {
		pp_register_close(&self->readings[i].reg);
		pp_polled_close(&self->readings[i].file);
	}
	free(self->readings);
	pp_msr_close(&self->files);
}

PP_PLUGIN(.name = "residency", .provides = "residency,frequency",
	  .types = PP_COLLECT_SLEEP | PP_COLLECT_FREQUENCY, .priority = 40,
	  .state_size = sizeof(struct residency), .probe = probe, .sample = sample, .stop = stop);
