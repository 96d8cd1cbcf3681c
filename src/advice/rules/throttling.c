// SPDX-License-Identifier: GPL-2.0-only
/* The processor was held back by heat, or by a limit on its power. */
#include "advice/rule.h"

#define LEAST_SHARE 0.05

/* "turbo-limit" is in neither: it says only that several cores were busy. */
#define HEAT_REASONS "prochot,thermal-limit,regulator-heat,package-heat,core-heat"
#define POWER_REASONS "power-limit,dram-power-limit,pl1,pl2,electrical"

static char *describe_hottest(const struct advice *advice)
{
	const char *hottest = NULL;
	double most = -INFINITY;

	hash_for_each(counter, advice->catalog->counters) {
		double peak = counter->about.role == PP_ROLE_TEMPERATURE
				      ? stretch_counter(advice->stretch, counter).peak
				      : NAN;

		hottest = peak > most ? counter->about.name : hottest;
		most = fmax(most, peak);
	}
	return hottest ? xasprintf(" The hottest sensor, %s, reached %.0f C.", hottest, most)
		       : NULL;
}

static char *describe_power(const struct advice *advice)
{
	double watts = stretch_energy(advice->stretch).average;

	return isnan(watts) ? NULL : xasprintf(" The mean power was %.1f W.", watts);
}

static void report(struct advice *advice, const struct pp_counter *about, double share)
{
	bool heat = list_has(HEAT_REASONS, about->name),
	     per_cpu = about->flags & PP_COUNTER_PER_CPU;
	AUTO_FREE char *context = heat ? describe_hottest(advice) : describe_power(advice);

	advice_add(
		advice,
		(struct finding){
			(heat ? 45 : 25) + 50 * share,
			xstrdup(heat ? "The processor is throttled by heat"
				     : "The processor is throttled by a power limit"),
			xasprintf("%s %u was held back by %s %s %.0f%% of the %s.%s",
				  per_cpu ? "CPU" : "Package",
				  per_cpu ? about->cpu : about->package, about->name,
				  about->flags & PP_COUNTER_LEVEL ? "in" : "for", 100 * share,
				  about->flags & PP_COUNTER_LEVEL ? "readings" : "time",
				  context ?: ""),
			xstrdup(heat ? "Check the fan, the vents and the heat sink, or lower "
				       "cpufreq/scaling_max_freq. Until then, times depend on how "
				       "warm "
				       "the machine is."
				     : "If that is not intended, check the power supply, and raise "
				       "constraint_0_power_limit_uw in /sys/class/powercap as far "
				       "as "
				       "the cooling allows."),
			heat ? advice_report_command(advice, "counters")
			     : xstrdup("grep . "
				       "/sys/class/powercap/*/constraint_*_power_limit_uw") });
}

static void check(struct advice *advice)
{
	hash_for_each(counter, advice->catalog->counters) {
		double share;

		if (counter->about.role != PP_ROLE_THROTTLED ||
		    !list_has(HEAT_REASONS "," POWER_REASONS, counter->about.name))
			continue;
		share = stretch_counter(advice->stretch, counter).average;
		if (share >= LEAST_SHARE)
			report(advice, &counter->about, fmin(share, 1));
	}
}

const struct rule throttling_rule = { "throttling", NEEDS_TIME | NEEDS_THROTTLING, check };
