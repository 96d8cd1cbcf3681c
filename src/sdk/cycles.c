// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/cycles.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#define CPUID_FREQUENCIES 0x16
#define XEON_PHI_MULTIPLIER 1024
#define MAX_HZ 20e9

/* 0 unless the processor tells. */
static double base_hz(void)
{
#if defined(__x86_64__) || defined(__i386__)
	unsigned int mhz, unused;

	if (__get_cpuid(CPUID_FREQUENCIES, &mhz, &unused, &unused, &unused))
		return (mhz & 0xffff) * 1e6;
#endif
	return 0;
}

struct pp_counter pp_cycles_counter(const struct pp_x86 *model, int cpu)
{
	return (struct pp_counter){
		.name = "aperf",
		.role = PP_ROLE_CYCLES,
		.flags = PP_COUNTER_PER_CPU,
		.cpu = cpu,
		.scale = model->quirks & PP_X86_XEON_PHI ? XEON_PHI_MULTIPLIER : 1,
		.max_rate = MAX_HZ,
	};
}

struct pp_counter pp_unhalted_counter(const struct pp_x86 *model, int cpu, double tsc_hz)
{
	struct pp_counter counter = pp_cycles_counter(model, cpu);
	double hz = model->quirks & PP_X86_MPERF_AT_BASE ? base_hz() : 0;

	counter.name = "mperf";
	counter.role = PP_ROLE_UNHALTED_TIME;
	counter.scale /= hz ?: tsc_hz;
	counter.max_rate = 0;
	return counter;
}
