// SPDX-License-Identifier: GPL-2.0-only
/* A wakeup source that is held for so long that the machine cannot suspend by itself. */
#include "advice/devices.h"

#define LEAST_HELD_SHARE 0.5

/* epoll names its sources "eventpoll", or after the file, such as "[eventfd]" or "epoll12:x". */
static bool is_of_epoll(const char *name)
{
	return starts_with(name, "eventpoll") || starts_with(name, "epoll") || *name == '[';
}

static void add_remedy(struct finding *finding, const struct device *lock)
{
	AUTO_FREE char *name = shell_word(lock->name);

	if (lock->parent) {
		finding->remedy = xasprintf("It belongs to the device %s (%s). Stop what uses "
					    "that, or write \"disabled\" "
					    "to its power/wakeup.",
					    lock->parent, lock->driver ?: "no driver");
	} else if (is_of_epoll(lock->name)) {
		finding->remedy = xstrdup("A program uses EPOLLWAKEUP, which holds the machine "
					  "until its next epoll_wait(). Have it call that sooner.");
	} else {
		finding->remedy = xstrdup("If /sys/power/wake_lock lists it, have its program "
					  "release it or give it a timeout, or release it through "
					  "/sys/power/wake_unlock. If not, a driver holds it.");
		finding->command =
			xasprintf("printf %%s %s | sudo tee /sys/power/wake_unlock", name);
	}
}

static void check(struct advice *advice)
{
	hash_for_each(lock, advice->catalog->devices.wakelocks) {
		double held = fmin(device_figure(advice, lock, WAKELOCK_SECONDS), advice->seconds);
		double share = held / advice->seconds;
		struct finding finding = { .score = 20 + 45 * share };

		if (share < LEAST_HELD_SHARE || !lock->name)
			continue;
		finding.finding = xasprintf("The wakelock %s keeps the machine awake", lock->name);
		finding.evidence = xasprintf(
			"It was held for %.1f s, %.0f%% of the time, and taken %.0f times.", held,
			100 * share, device_figure(advice, lock, WAKELOCK_COUNT));
		add_remedy(&finding, lock);
		advice_add(advice, finding);
	}
}

const struct rule wakelock_rule = { "wakelock", NEEDS_TIME | NEEDS_DEVICES, check };
