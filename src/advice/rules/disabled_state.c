// SPDX-License-Identifier: GPL-2.0-only
/* The deepest idle state is switched off. */
#include "advice/cpus.h"

/* The flag is from the start of the run. Any more than this, and it has been cleared since. */
#define MOST_USE 0.01

static double extent(const struct advice *advice, unsigned int cpu)
{
	return (deepest_state(advice, cpu)->flags & PP_IDLE_DISABLED) &&
			       deepest_share(advice, cpu) < MOST_USE
		       ? shallow_share(advice, cpu)
		       : 0;
}

static void report(struct advice *advice, const struct culprits *culprits)
{
	const char *name = deepest_state(advice, culprits->worst)->name;
	AUTO_FREE char *idling = describe_idling(advice, culprits->worst);
	int index = deepest_index(advice, culprits->worst);

	advice_add(advice,
		   (struct finding){
			   35 + 45 * culprits->extent,
			   xasprintf("The idle state %s is disabled", name),
			   xasprintf("It is the deepest, and was off on %s. %s", culprits->names,
				     idling),
			   xasprintf("Write 0 to cpuidle/state%d/disable, unless it is off for the "
				     "sake of latency or to avoid a hardware fault.",
				     index),
			   xasprintf("echo 0 | sudo tee %s/cpuidle/state%d/disable",
				     culprits->folders, index) });
}

static void check(struct advice *advice)
{
	check_cpus(advice, extent, report);
}

const struct rule disabled_state_rule = { "disabled-state", NEEDS_TIME | NEEDS_IDLE_STATES, check };
