// SPDX-License-Identifier: GPL-2.0-only
/* A package sleeps no deeper than its lightest sleeper, and here that is a single CPU. */
#include "advice/cpus.h"

#define MOST_CULPRIT_SHARE 0.5
#define LEAST_OTHERS_SHARE 0.8
/* A deepest state that wakes faster than this, as in a virtual machine, powers nothing down. */
#define LEAST_LATENCY_US 10
/* A CPU that works for the app is doing what it was asked to. */
#define MOST_APP_SHARE 0.5

/* Without task time, all that it ran may have been the app. */
static double app_share(const struct advice *advice, unsigned int cpu)
{
	if (!advice->cpus[cpu].traced && advice->catalog->tasks.has_app)
		return 1 - idle_share(advice, cpu);
	return advice->activity.cpus[cpu].app_run_s / advice->seconds;
}

/* The least that another CPU of its package spent in the deepest state; unknown if it is alone. */
static double others_share(const struct advice *advice, unsigned int cpu)
{
	const struct cpu_info *cpus = advice->catalog->cpus;
	double least = NAN;

	for (unsigned int other = 0; other < advice->catalog->cpu_end; other++)
		if (other != cpu && cpus[other].known && cpus[other].package == cpus[cpu].package)
			least = fmin(least, deepest_share(advice, other));
	return least;
}

static bool is_kept_up_by_profiler(const struct advice *advice, unsigned int cpu)
{
	return idle_share(advice, cpu) >= MOSTLY &&
	       own_wakeups(advice, cpu) < MOSTLY * advice->cpus[cpu].wakeups;
}

static bool holds_package(const struct advice *advice, unsigned int cpu)
{
	return deepest_state(advice, cpu)->latency_us > LEAST_LATENCY_US &&
	       deepest_share(advice, cpu) < MOST_CULPRIT_SHARE &&
	       others_share(advice, cpu) >= LEAST_OTHERS_SHARE &&
	       !is_kept_up_by_profiler(advice, cpu) && app_share(advice, cpu) < MOST_APP_SHARE;
}

static void report(struct advice *advice, unsigned int cpu)
{
	int package = advice->catalog->cpus[cpu].package;
	double others = others_share(advice, cpu), idle = idle_share(advice, cpu);
	double achieved = achieved_share(advice, PP_ROLE_PACKAGE_STATE, package, 6);
	AUTO_FREE char *idling = describe_idling(advice, cpu);
	AUTO_FREE char *cause = idle >= MOSTLY ? describe_top_cause(advice, cpu) : NULL;
	AUTO_FREE char *causes = xasprintf("wakeups -filter cpu=%u", cpu);
	AUTO_FREE char *in_pc6 =
		xasprintf(" The package was in PC6 or deeper for %.0f%%.", 100 * achieved);

	advice_add(advice,
		   (struct finding){
			   20 + 25 * (others - deepest_share(advice, cpu)),
			   xasprintf("One CPU keeps package %d out of deep idle", package),
			   xasprintf("%s Each other CPU was in its deepest state for %.0f%% or "
				     "more.%s%s%s",
				     idling, 100 * others, isnan(achieved) ? "" : in_pc6,
				     cause ? " " : "", cause ?: ""),
			   xasprintf("Stop what %s CPU %u. The package can then sleep as a whole.",
				     idle >= MOSTLY ? "wakes or limits" : "runs on", cpu),
			   advice_report_command(advice, cause ? causes : "processes") });
}

static void check(struct advice *advice)
{
	for (unsigned int cpu = 0; cpu < advice->catalog->cpu_end; cpu++)
		if (holds_package(advice, cpu))
			report(advice, cpu);
}

const struct rule package_cpu_rule = { "package-cpu", NEEDS_TIME | NEEDS_IDLE_STATES, check };
