// SPDX-License-Identifier: GPL-2.0-only
/* The limit that one CPU has on the time that it takes to wake. */
#include "advice/cpus.h"

/* In this file of the kernel's, 0 is no limit, and "n/a" is a limit of 0. */
static double limit_us(const struct advice *advice, unsigned int cpu)
{
	const char *text = advice_setting(advice, "resume_latency_us", cpu);

	if (streq(text, "n/a"))
		return 0;
	return !text || streq(text, "0") ? INFINITY : strtod(text, NULL);
}

static double extent(const struct advice *advice, unsigned int cpu)
{
	return limit_us(advice, cpu) < (double)deepest_state(advice, cpu)->latency_us
		       ? shallow_share(advice, cpu)
		       : 0;
}

static void report(struct advice *advice, const struct culprits *culprits)
{
	const struct idle_state *state = deepest_state(advice, culprits->worst);
	AUTO_FREE char *idling = describe_idling(advice, culprits->worst);

	advice_add(
		advice,
		(struct finding){
			35 + 45 * culprits->extent,
			xasprintf("A CPU's resume latency limit rules out the idle state %s",
				  state->name),
			xasprintf("%s had to wake within %.0f us, and %s takes %.0f us. %s",
				  culprits->names, limit_us(advice, culprits->worst), state->name,
				  (double)state->latency_us, idling),
			xstrdup("Write 0, for no limit, to power/pm_qos_resume_latency_us, unless "
				"real-time work on that CPU needs the limit."),
			xasprintf("echo 0 | sudo tee %s/power/pm_qos_resume_latency_us",
				  culprits->folders) });
}

static void check(struct advice *advice)
{
	check_cpus(advice, extent, report);
}

const struct rule resume_latency_rule = { "resume-latency",
					  NEEDS_TIME | NEEDS_IDLE_STATES | NEEDS_SETTINGS, check };
