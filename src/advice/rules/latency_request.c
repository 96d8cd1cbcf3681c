// SPDX-License-Identifier: GPL-2.0-only
/* A PM QoS request that all CPUs wake faster than their deepest idle state allows. */
#include "advice/cpus.h"

/* The tightest limit that was seen, or NULL. */
static const struct setting_value *tightest(const struct advice *advice)
{
	const struct stretch *stretch = advice->stretch;
	const struct setting_value *values, *found = NULL;
	size_t count = settings_during(&advice->catalog->settings, "latency_limit_us", 0,
				       stretch->from, stretch->to, &values);

	for (size_t i = 0; i < count; i++)
		if (values[i].text &&
		    (!found || strtod(values[i].text, NULL) <= strtod(found->text, NULL)))
			found = &values[i];
	return found;
}

static double extent(const struct advice *advice, unsigned int cpu)
{
	const struct setting_value *limit = tightest(advice);

	return limit && strtod(limit->text, NULL) < (double)deepest_state(advice, cpu)->latency_us
		       ? shallow_share(advice, cpu)
		       : 0;
}

static void report(struct advice *advice, const struct culprits *culprits)
{
	const struct idle_state *state = deepest_state(advice, culprits->worst);
	const struct setting_value *limit = tightest(advice);
	AUTO_FREE char *idling = describe_idling(advice, culprits->worst);
	double latency_us = (double)state->latency_us;

	advice_add(
		advice,
		(struct finding){
			40 + 45 * culprits->extent,
			xasprintf("A latency request rules out the idle state %s", state->name),
			xasprintf("The CPUs had to wake within %s us, and %s takes %.0f us. %s",
				  limit->text, state->name, latency_us, idling),
			limit->holders
				? xasprintf("/dev/cpu_dma_latency was held open by %s. Have it "
					    "ask for %.0f us or more, or hold the file only while "
					    "it needs to. For tuned, choose another profile.",
					    limit->holders, latency_us)
				: xstrdup("No process was seen to hold /dev/cpu_dma_latency, so a "
					  "driver asks for it, as sound and network drivers do "
					  "while "
					  "in use. Stop using one device at a time."),
			.command = xstrdup(limit->holders
						   ? "sudo fuser -v /dev/cpu_dma_latency"
						   : "sudo od -An -td4 /dev/cpu_dma_latency") });
}

static void check(struct advice *advice)
{
	check_cpus(advice, extent, report);
}

const struct rule latency_request_rule = { "latency-request",
					   NEEDS_TIME | NEEDS_IDLE_STATES | NEEDS_LATENCY_LIMIT,
					   check };
