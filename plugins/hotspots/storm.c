// SPDX-License-Identifier: GPL-2.0-only
#include "storm.h"

#include <errno.h>
#include <sys/timerfd.h>

#define STORM_CALLS 4
#define DEAF_NS (5 * NS_PER_MS)

int storm_init(struct storm *storm, struct pp_host *host)
{
	storm->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	return storm->timer < 0 || host->watch(host, storm->timer) ? -errno : 0;
}

void storm_follow(struct storm *storm, struct events *events, bool mapped)
{
	uint64_t now = now_ns();

	if (now < storm->deaf_until)
		return;
	if (storm->deaf_until)
		events_listen_for_mappings(events, true);
	storm->deaf_until = 0;
	if (mapped || now - storm->first_call > DEAF_NS) {
		storm->first_call = now;
		storm->calls_in_vain = 0;
	}
	if (++storm->calls_in_vain < STORM_CALLS ||
	    timerfd_settime(storm->timer, 0, &(struct itimerspec){ .it_value.tv_nsec = DEAF_NS },
			    NULL))
		return;
	storm->deaf_until = now + DEAF_NS;
	events_listen_for_mappings(events, false);
}

void storm_release(struct storm *storm)
{
	if (storm->timer > 0)
		close(storm->timer);
}
