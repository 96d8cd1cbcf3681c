// SPDX-License-Identifier: GPL-2.0-only
/* CPUs that mostly idle, and are held at their top frequency for the little that they do. */
#include "advice/cpus.h"

#define LEAST_IDLE_SHARE 0.8
#define NEAR_THE_TOP 0.9

static double mhz_of(const struct advice *advice, const char *name, unsigned int cpu)
{
	return strtod(advice_setting(advice, name, cpu) ?: "nan", NULL) / 1000;
}

/* With turbo, the top that can be asked for may be well below the highest that there is. */
static double top_mhz(const struct advice *advice, unsigned int cpu)
{
	return fmin(mhz_of(advice, "max_khz", cpu), mhz_of(advice, "highest_khz", cpu));
}

static bool floor_is_raised(const struct advice *advice, unsigned int cpu)
{
	return mhz_of(advice, "min_khz", cpu) >= NEAR_THE_TOP * top_mhz(advice, cpu);
}

static bool is_pinned(const struct advice *advice, unsigned int cpu)
{
	const char *governor = advice_setting(advice, "governor", cpu);
	double top = top_mhz(advice, cpu), requested = usage_requested_mhz(&advice->cpus[cpu]);

	/* Settings are read only at the edges, so what was measured in between must agree. */
	if (requested < (mhz_of(advice, "lowest_khz", cpu) + top) / 2)
		return false;
	return streq(governor, "performance") || floor_is_raised(advice, cpu) ||
	       (streq(governor, "userspace") && requested >= NEAR_THE_TOP * top);
}

static double extent(const struct advice *advice, unsigned int cpu)
{
	double middle =
		(mhz_of(advice, "lowest_khz", cpu) + mhz_of(advice, "highest_khz", cpu)) / 2;
	double idle = idle_share(advice, cpu);

	return is_pinned(advice, cpu) && top_mhz(advice, cpu) > middle && idle >= LEAST_IDLE_SHARE
		       ? idle
		       : 0;
}

static const char *better_governor(const struct advice *advice, unsigned int cpu)
{
	/* These scale by themselves under "powersave", which with others pins the lowest frequency.
	 */
	if (list_has("intel_pstate,amd-pstate-epp", advice_setting(advice, "driver", cpu) ?: ""))
		return "powersave";
	/* The kernel loads a governor's module when it is chosen. */
	return list_has(advice_setting(advice, "governors", cpu), "schedutil") ? "schedutil"
									       : "ondemand";
}

static void report(struct advice *advice, const struct culprits *culprits)
{
	unsigned int cpu = culprits->worst;
	bool by_floor = floor_is_raised(advice, cpu);
	double lowest = mhz_of(advice, "lowest_khz", cpu);
	AUTO_FREE char *value =
		by_floor ? xasprintf("%.0f", 1000 * lowest) : xstrdup(better_governor(advice, cpu));
	const char *file = by_floor ? "scaling_min_freq" : "scaling_governor";

	advice_add(advice,
		   (struct finding){
			   15 + 20 * culprits->extent,
			   xstrdup("The frequency is pinned high while the CPUs mostly idle"),
			   xasprintf("CPU %u was idle for %.0f%% of the time, and held at %.0f MHz "
				     "by %s%s. It can go down to %.0f MHz. This affects %s.",
				     cpu, 100 * idle_share(advice, cpu),
				     fmin(top_mhz(advice, cpu),
					  usage_requested_mhz(&advice->cpus[cpu])),
				     by_floor ? "" : "the governor ",
				     by_floor ? file : advice_setting(advice, "governor", cpu),
				     lowest, culprits->names),
			   xasprintf("Write %s to cpufreq/%s, unless it is pinned for the sake of "
				     "latency or of steady benchmarks.",
				     value, file),
			   xasprintf("echo %s | sudo tee %s/cpufreq/%s", value, culprits->folders,
				     file) });
}

static void check(struct advice *advice)
{
	check_cpus(advice, extent, report);
}

const struct rule pinned_frequency_rule = { "pinned-frequency",
					    NEEDS_TIME | NEEDS_LOAD | NEEDS_GOVERNOR, check };
