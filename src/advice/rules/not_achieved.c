// SPDX-License-Identifier: GPL-2.0-only
/* The kernel asks for a deep state, and the core does not go there. */
#include "advice/cpus.h"

#define LEAST_REQUESTED_SHARE 0.25
#define MOST_ACHIEVED_OF_REQUESTED 0.5

struct shortfall {
	int level;
	double requested, achieved;
};

static double requested_share(const struct advice *advice, unsigned int cpu, int level)
{
	const struct usage *usage = &advice->cpus[cpu];
	double seconds = usage->offline;

	for (int i = 0; i < PP_MAX_IDLE_STATES; i++)
		if (level_of_state(advice->catalog->cpus[cpu].states[i].name ?: "") >= level)
			seconds += usage->states[i].seconds;
	return fmin(seconds / advice->seconds, 1);
}

/* A core sleeps only while all its threads do. Their requests overlap for at least this long. */
static double requested_by_core(const struct advice *advice, unsigned int cpu, int level)
{
	double share = 1;

	for (unsigned int other = 0; other < advice->catalog->cpu_end; other++)
		if (share_a_core(advice->catalog, cpu, other))
			share -= 1 - requested_share(advice, other, level);
	return share;
}

/* Its level is 0 if there is none. */
static struct shortfall shortfall_of(const struct advice *advice, unsigned int cpu)
{
	static const int levels[] = { 6, 3 };

	for (size_t i = 0; i < ARRAY_SIZE(levels) && !isnan(idle_share(advice, cpu)); i++) {
		struct shortfall at = { levels[i], requested_by_core(advice, cpu, levels[i]),
					achieved_share(advice, PP_ROLE_CORE_STATE, cpu,
						       levels[i]) };

		if (at.requested >= LEAST_REQUESTED_SHARE &&
		    at.achieved < MOST_ACHIEVED_OF_REQUESTED * at.requested)
			return at;
	}
	return (struct shortfall){ 0 };
}

static double extent(const struct advice *advice, unsigned int cpu)
{
	struct shortfall shortfall = shortfall_of(advice, cpu);

	return shortfall.requested - shortfall.achieved;
}

static void report(struct advice *advice, const struct culprits *culprits)
{
	struct shortfall worst = shortfall_of(advice, culprits->worst);

	advice_add(
		advice,
		(struct finding){
			30 + 45 * culprits->extent,
			xasprintf("Cores do not achieve the requested idle state C%d", worst.level),
			xasprintf(
				"On the core of CPU %u, the kernel asked for C%d or deeper for at "
				"least %.0f%% of the time, and the hardware gave it for %.0f%%. "
				"This affects %s.",
				culprits->worst, worst.level, 100 * worst.requested,
				100 * worst.achieved, culprits->names),
			xstrdup("In the firmware's setup, enable the deep C-states and turn "
				"C-state "
				"auto-demotion off. turbostat's first lines show both, in "
				"MSR_PKG_CST_CONFIG_CONTROL."),
			xstrdup("sudo turbostat true") });
}

static void check(struct advice *advice)
{
	check_cpus(advice, extent, report);
}

const struct rule not_achieved_rule = { "not-achieved",
					NEEDS_TIME | NEEDS_IDLE_STATES | NEEDS_CORE_STATES, check };
