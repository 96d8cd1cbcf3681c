// SPDX-License-Identifier: GPL-2.0-only
/* CPUs that are woken too often for their deepest idle state to pay. */
#include "advice/cpus.h"

static double mean_sleep_us(const struct advice *advice, unsigned int cpu)
{
	return 1e6 * ratio(advice->cpus[cpu].idle, own_wakeups(advice, cpu));
}

static double extent(const struct advice *advice, unsigned int cpu)
{
	return mean_sleep_us(advice, cpu) < (double)deepest_state(advice, cpu)->residency_us
		       ? shallow_share(advice, cpu)
		       : 0;
}

static void report(struct advice *advice, const struct culprits *culprits)
{
	unsigned int cpu = culprits->worst;
	const struct idle_state *state = deepest_state(advice, cpu);
	AUTO_FREE char *idling = describe_idling(advice, cpu);
	AUTO_FREE char *cause = describe_top_cause(advice, cpu);
	AUTO_FREE char *causes = xasprintf("wakeups -filter cpu=%u", cpu);
	double target_us = (double)state->residency_us;

	advice_add(advice,
		   (struct finding){
			   25 + 45 * culprits->extent,
			   xasprintf("Sleeps are too short for the idle state %s", state->name),
			   xasprintf("%s It woke %.0f times a second, after %.0f us on average, "
				     "and %s pays only after %.0f us.%s%s",
				     idling, own_wakeups(advice, cpu) / advice->figures.watched_s,
				     mean_sleep_us(advice, cpu), state->name, target_us,
				     cause ? " " : "", cause ?: ""),
			   xasprintf("Bring %s well under %.0f wake-ups a second each, starting "
				     "with the commonest cause.",
				     culprits->names, 1e6 * idle_share(advice, cpu) / target_us),
			   cause ? advice_report_command(advice, causes)
				 : xstrdup("sudo powerprof -collect sleep -d 5") });
}

static void check(struct advice *advice)
{
	check_cpus(advice, extent, report);
}

const struct rule short_sleeps_rule = { "short-sleeps", NEEDS_TIME | NEEDS_IDLE_STATES, check };
