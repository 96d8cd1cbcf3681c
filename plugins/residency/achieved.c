// SPDX-License-Identifier: GPL-2.0-only
/* What the hardware did, whatever it was asked for: its frequency and its idle states. */
#include "residency.h"
#include "sdk/cycles.h"

#define MSR_MPERF 0xe7
#define MSR_APERF 0xe8
/* Seconds a second, with room for readings that are timed a little off. */
#define MAX_TIME_RATE 2

struct state {
	const char *name, *event;
	uint32_t address;
};

static const struct state core_states[] = {
	{ "C1", "c1-residency", 0 },
	{ "C3", "c3-residency", 0x3fc },
	{ "C6", "c6-residency", 0x3fd },
	{ "C7", "c7-residency", 0x3fe },
};

static const struct state package_states[] = {
	{ "PC2", "c2-residency", 0x60d },   { "PC3", "c3-residency", 0x3f8 },
	{ "PC6", "c6-residency", 0x3f9 },   { "PC7", "c7-residency", 0x3fa },
	{ "PC8", "c8-residency", 0x630 },   { "PC9", "c9-residency", 0x631 },
	{ "PC10", "c10-residency", 0x632 },
};

void add_achieved_frequency(struct residency *self)
{
	pp_for_each_cpu(cpu, &self->online) {
		struct reading unhalted = { .package = -1 }, cycles = { .package = -1 };
		struct pp_counter counter;
		uint64_t mperf, aperf;

		/* Probed by reading, not by CPUID. A hypervisor that lacks them may give zeros. */
		if (!residency_open(self, &unhalted.reg, cpu, "msr", "mperf", MSR_MPERF, &mperf) ||
		    !mperf)
			continue;
		if (!residency_open(self, &cycles.reg, cpu, "msr", "aperf", MSR_APERF, &aperf) ||
		    !aperf) {
			pp_register_close(&unhalted.reg);
			continue;
		}
		counter = pp_unhalted_counter(&self->cpu, cpu, residency_tsc_hz(self));
		counter.max_rate = MAX_TIME_RATE;
		residency_add(self, &counter, unhalted);
		counter = pp_cycles_counter(&self->cpu, cpu);
		residency_add(self, &counter, cycles);
	}
}

static uint32_t address_of(const struct residency *self, const struct state *state)
{
	unsigned int quirks = self->cpu.quirks;

	if (self->cpu.vendor != PP_VENDOR_INTEL ||
	    (*state->name == 'P' && (quirks & PP_X86_SLOW_PACKAGE_COUNTERS)))
		return 0;
	if ((quirks & PP_X86_PACKAGE_C6_MOVED) && *state->name == 'P')
		return streq(state->name, "PC6") ? 0x3fa : 0;
	if ((quirks & PP_X86_XEON_PHI) && *state->name == 'C')
		return streq(state->name, "C6") ? 0x3ff : 0;
	return state->address;
}

/* A real processor has slept in some state since boot, so all zeros means no such registers. */
static bool has_states(struct residency *self, int cpu)
{
	bool any = false;

	for (size_t i = 0; i < ARRAY_SIZE(core_states) && !any; i++) {
		struct pp_register reg;
		uint64_t value;

		if (!residency_open(self, &reg, cpu, "cstate_core", core_states[i].event,
				    address_of(self, &core_states[i]), &value))
			continue;
		any = value;
		pp_register_close(&reg);
	}
	return any;
}

static void add_states(struct residency *self, int cpu, struct pp_counter counter, const char *pmu,
		       const struct state *states, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct reading reading = { .package = counter.role == PP_ROLE_PACKAGE_STATE
							      ? (int)counter.package
							      : -1 };
		uint64_t value;

		if (!residency_open(self, &reading.reg, cpu, pmu, states[i].event,
				    address_of(self, &states[i]), &value))
			continue;
		counter.name = states[i].name;
		counter.scale = 1 / residency_tsc_hz(self);
		counter.max_rate = MAX_TIME_RATE;
		residency_add(self, &counter, reading);
	}
}

void add_achieved_states(struct residency *self)
{
	if (!has_states(self, pp_cpus_next(&self->online, 0)))
		return;
	pp_for_each_cpu(cpu, &self->online)
		add_states(self, cpu,
			   (struct pp_counter){ .role = PP_ROLE_CORE_STATE,
						.flags = PP_COUNTER_PER_CPU,
						.cpu = cpu },
			   "cstate_core", core_states, ARRAY_SIZE(core_states));
	pp_for_each_cpu(cpu, &self->package_leaders)
		add_states(self, cpu,
			   (struct pp_counter){ .role = PP_ROLE_PACKAGE_STATE,
						.flags = PP_COUNTER_PER_PACKAGE,
						.package = pp_package_of(cpu) },
			   "cstate_pkg", package_states, ARRAY_SIZE(package_states));
}
