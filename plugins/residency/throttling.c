// SPDX-License-Identifier: GPL-2.0-only
/* How long the processor was held back, and why. */
#include "residency.h"

#define MSR_RAPL_UNITS 0x606
#define MSR_PACKAGE_THROTTLED 0x613
#define MSR_DRAM_THROTTLED 0x61b
#define MSR_REASONS_HASWELL 0x690
#define MSR_REASONS_SKYLAKE 0x64f
#define MAX_TIME_RATE 2

/* The bits that mean the same on every model. Their sticky twins could be cleared only by a write.
 */
static const struct {
	const char *name;
	int bit;
} reasons[] = {
	{ "prochot", 0 }, { "thermal-limit", 1 }, { "regulator-heat", 6 }, { "electrical", 8 },
	{ "pl1", 10 },	  { "pl2", 11 },	  { "turbo-limit", 12 },
};

static struct pp_counter package_counter(const char *name, int cpu)
{
	return (struct pp_counter){ .name = name,
				    .role = PP_ROLE_THROTTLED,
				    .flags = PP_COUNTER_PER_PACKAGE,
				    .package = pp_package_of(cpu) };
}

static void add_power_limit(struct residency *self, int cpu, const char *name, uint32_t address)
{
	struct pp_counter counter = package_counter(name, cpu);
	struct reading reading = { .mask = UINT32_MAX,
				   .package = (int)counter.package,
				   .slow = true };
	uint64_t units, value;

	if (pp_msr_read(&self->files, cpu, MSR_RAPL_UNITS, &units) || !units ||
	    !residency_open(self, &reading.reg, cpu, NULL, NULL, address, &value))
		return;
	counter.scale = 1.0 / (1U << (units >> 16 & 0xf));
	counter.wrap = 1ULL << 32;
	/* Processors with several memory channels add each one's time. */
	counter.max_rate = 16 * MAX_TIME_RATE;
	residency_add(self, &counter, reading);
}

static void add_reasons(struct residency *self, int cpu, uint32_t address)
{
	struct pp_register reg;
	uint64_t value;

	if (!residency_open(self, &reg, cpu, NULL, NULL, address, &value))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++) {
		struct pp_counter counter = package_counter(reasons[i].name, cpu);

		counter.flags |= PP_COUNTER_LEVEL;
		residency_add(self, &counter,
			      (struct reading){ .reg = reg,
						.mask = 1ULL << reasons[i].bit,
						.package = (int)counter.package,
						.is_flag = true,
						.repeats = i > 0,
						.slow = true });
	}
}

static void add_heat(struct residency *self, struct pp_counter counter, int cpu, const char *scope)
{
	struct reading reading = { .reg.fd = -1, .package = -1, .slow = true };

	counter.scale = 1e-3;
	if (!pp_polled_open(&reading.file,
			    PP_CPU_DIR "/cpu%d/thermal_throttle/%s_throttle_total_time_ms", cpu,
			    scope))
		residency_add(self, &counter, reading);
}

void add_throttling(struct residency *self)
{
	pp_for_each_cpu(cpu, &self->package_leaders) {
		/* Every CPU's folder repeats its package's figure. */
		add_heat(self, package_counter("package-heat", cpu), cpu, "package");
		if (self->cpu.vendor != PP_VENDOR_INTEL)
			continue;
		add_power_limit(self, cpu, "power-limit", MSR_PACKAGE_THROTTLED);
		add_power_limit(self, cpu, "dram-power-limit", MSR_DRAM_THROTTLED);
		if (self->cpu.quirks & (PP_X86_REASONS_HASWELL | PP_X86_REASONS_SKYLAKE))
			add_reasons(self, cpu,
				    self->cpu.quirks & PP_X86_REASONS_HASWELL
					    ? MSR_REASONS_HASWELL
					    : MSR_REASONS_SKYLAKE);
	}
	pp_for_each_cpu(cpu, &self->online)
		if (pp_leads_core(cpu))
			add_heat(self,
				 (struct pp_counter){ .name = "core-heat",
						      .role = PP_ROLE_THROTTLED,
						      .flags = PP_COUNTER_PER_CPU,
						      .cpu = cpu },
				 cpu, "core");
}
