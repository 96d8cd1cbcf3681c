// SPDX-License-Identifier: GPL-2.0-only
/* An option of the kernel's that takes the deep idle states away altogether. */
#include "advice/cpus.h"

/* Of C1E, the slowest state that these options leave. */
#define MOST_LATENCY_US 10

static const char *limiting_option(const struct advice *advice)
{
	static const char *const options[] = {
		"idle=poll",
		"idle=halt",
		"cpuidle.off=1",
		"intel_idle.max_cstate=1",
		"processor.max_cstate=0",
		"processor.max_cstate=1",
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (list_has(advice_setting(advice, "boot_options", 0), options[i]))
			return options[i];
	return NULL;
}

/* An option for a driver that is not in use has taken nothing away. */
static double extent(const struct advice *advice, unsigned int cpu)
{
	return deepest_state(advice, cpu)->latency_us <= MOST_LATENCY_US &&
			       idle_share(advice, cpu) >= MOSTLY
		       ? idle_share(advice, cpu)
		       : 0;
}

static void report(struct advice *advice, const struct culprits *culprits)
{
	const char *option = limiting_option(advice);

	advice_add(
		advice,
		(struct finding){
			40 + 45 * culprits->extent,
			xasprintf("The boot option %s rules out deep idle states", option),
			xasprintf("CPU %u was idle for %.0f%% of the time, and the kernel had no "
				  "deep state to put it in.",
				  culprits->worst, 100 * idle_share(advice, culprits->worst)),
			.remedy = xasprintf("Take %s off the kernel's command line, often in "
					    "/etc/default/grub, and reboot.",
					    option) });
}

static void check(struct advice *advice)
{
	if (limiting_option(advice))
		check_cpus(advice, extent, report);
}

const struct rule boot_option_rule = { "boot-option", NEEDS_TIME | NEEDS_LOAD | NEEDS_SETTINGS,
				       check };
