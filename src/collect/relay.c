// SPDX-License-Identifier: GPL-2.0-only
#include "collect/relay.h"

#include "sdk/sysfs.h"

#define SLEEPS_LABEL "\nvoluntary_ctxt_switches:"

void relay_add_cost(const struct relay *relay, uint64_t *cpu_ns, uint64_t *wakeups)
{
	/* Kept, so that the sums do not fall if it is killed. */
	static uint64_t its_cpu_ns, its_wakeups;
	AUTO_FREE char *status = relay ? pp_read_text("/proc/%d/status", relay->pid) : NULL;
	const char *sleeps = status ? strstr(status, SLEEPS_LABEL) : NULL;
	clockid_t clock;

	if (sleeps && !clock_getcpuclockid(relay->pid, &clock)) {
		its_cpu_ns = clock_ns(clock);
		its_wakeups = strtoull(sleeps + strlen(SLEEPS_LABEL), NULL, 10);
	}
	*cpu_ns += its_cpu_ns;
	*wakeups += its_wakeups;
}
