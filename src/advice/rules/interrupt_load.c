// SPDX-License-Identifier: GPL-2.0-only
/* A storm so dense that the CPU does not get to sleep between interrupts, and so is never woken. */
#include "advice/cpus.h"

/* The share of its time that a CPU was awake and ran no thread. */
static double taskless_share(const struct advice *advice, unsigned int cpu)
{
	return (advice->cpus[cpu].busy - advice->activity.cpus[cpu].run_s) / advice->seconds;
}

static double extent(const struct advice *advice, unsigned int cpu)
{
	return advice->cpus[cpu].traced && taskless_share(advice, cpu) >= MOSTLY
		       ? taskless_share(advice, cpu)
		       : 0;
}

static void report(struct advice *advice, const struct culprits *culprits)
{
	unsigned int cpu = culprits->worst;
	AUTO_FREE char *cause = describe_top_cause(advice, cpu);

	advice_add(
		advice,
		(struct finding){
			50 + 40 * taskless_share(advice, cpu),
			xstrdup("An interrupt storm keeps a CPU from sleeping"),
			xasprintf("CPU %u was awake and ran no thread for %.0f%% of the time.%s%s",
				  cpu, 100 * taskless_share(advice, cpu), cause ? " " : "",
				  cause ?: ""),
			xasprintf("Find the line that climbs fastest on %s in /proc/interrupts. "
				  "Have its device gather its interrupts, or unbind its driver.",
				  culprits->names),
			xstrdup("watch -d -n1 cat /proc/interrupts") });
}

static void check(struct advice *advice)
{
	check_cpus(advice, extent, report);
}

const struct rule interrupt_load_rule = {
	"interrupt-load", NEEDS_TIME | NEEDS_SLEEPS | NEEDS_TASK_TIME | NEEDS_EVERY_RECORD, check
};
