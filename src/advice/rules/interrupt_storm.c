// SPDX-License-Identifier: GPL-2.0-only
/* One interrupt line that wakes CPUs without end. */
#include "advice/rule.h"

#define LEAST_PER_SECOND 1000

/* A cause ends in the line's number, unless it is a softirq or the thermal vector. */
static char *watch_command(const char *cause)
{
	const char *space = strrchr(cause, ' ');
	char *end = NULL;
	unsigned long line = space ? strtoul(space, &end, 10) : 0;

	if (end == space || strstr(cause, "softirq"))
		return xstrdup("watch -d -n1 cat /proc/softirqs /proc/interrupts");
	return xasprintf("watch -d -n1 \"grep '^ *%lu:' /proc/interrupts\"", line);
}

static void report(struct advice *advice, const struct irq_activity *irq, double rate)
{
	bool is_acpi = strstr(irq->name, "acpi (") == irq->name;

	advice_add(
		advice,
		(struct finding){
			score_of_rate(rate) + 5, xasprintf("An interrupt storm from %s", irq->name),
			xasprintf("It woke a CPU %.0f times a second, %.0f times in all.", rate,
				  irq->wakeups),
			xstrdup(is_acpi ? "Find the event that fires in "
					  "/sys/firmware/acpi/interrupts, and write \"disable\" to "
					  "its "
					  "file, or update the firmware."
					: "If the device is at work, have it gather its "
					  "interrupts, "
					  "as ethtool -C DEVICE rx-usecs 500 does for a network "
					  "card. "
					  "If it should be idle, unplug it or unbind its driver."),
			is_acpi ? xstrdup("grep -r . /sys/firmware/acpi/interrupts")
				: watch_command(irq->name) });
}

static void check(struct advice *advice)
{
	hash_for_each(irq, advice->activity.irqs)
		if (irq->wakeups / advice->figures.watched_s >= LEAST_PER_SECOND)
			report(advice, irq, irq->wakeups / advice->figures.watched_s);
}

const struct rule interrupt_storm_rule = { "interrupt-storm", NEEDS_TIME | NEEDS_CAUSES, check };
