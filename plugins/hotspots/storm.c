// SPDX-License-Identifier: GPL-2.0-only
#include "storm.h"

#include <errno.h>
#include <sys/timerfd.h>

#define STORM_RECORDS 8
#define DEAF_NS (5 * NS_PER_MS)
/* A CPU that speeds up is sampled more often, and the reader may be late. */
#define ROOM_NS (10 * DEAF_NS)

int storm_init(struct storm *storm, struct pp_host *host)
{
	storm->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	return storm->timer < 0 || host->watch(host, storm->timer) ? -errno : 0;
}

void storm_follow(struct storm *storm, struct events *events)
{
	const struct itimerspec soon = { .it_value.tv_nsec = DEAF_NS };
	uint64_t now = now_ns();
	bool rages;

	if (now < storm->deaf_until)
		return;
	rages = !storm->mapped && storm->births_and_exits >= STORM_RECORDS &&
		(storm->deaf_until || now - storm->counted_since <= DEAF_NS) &&
		!timerfd_settime(storm->timer, 0, &soon, NULL);
	if (rages != !!storm->deaf_until)
		events_listen(events, !rages, storm->samples_wait_ns >= ROOM_NS);
	storm->deaf_until = rages ? now + DEAF_NS : 0;
	if (rages || storm->mapped || now - storm->counted_since > DEAF_NS) {
		storm->counted_since = now;
		storm->births_and_exits = 0;
		storm->mapped = false;
	}
}

void storm_release(struct storm *storm)
{
	if (storm->timer > 0)
		close(storm->timer);
}
