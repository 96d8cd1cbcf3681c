// SPDX-License-Identifier: GPL-2.0-only
/* A device under runtime power management that never suspends. */
#include "advice/devices.h"

/* Twice the usual delay, of 2 s, before an unused device is suspended. */
#define LEAST_SECONDS_IN_USE 4

/* A hub follows what hangs on it, and disks, displays and bridges on PCI are active by design. */
static bool is_expected_to_suspend(const struct advice *advice, const struct device *device)
{
	return advice->seconds >= LEAST_SECONDS_IN_USE && !streq(device->parent, "pci") &&
	       !streq(device->driver, "hub") && !starts_with(device->name, "usb");
}

static void report(struct advice *advice, const struct device *device, bool forbidden)
{
	AUTO_FREE char *path =
		xasprintf("/sys/bus/%s/devices/%s/power/%s", device->parent, device->name,
			  forbidden ? "control" : "autosuspend_delay_ms");
	AUTO_FREE char *quoted = shell_word(path);

	advice_add(
		advice,
		(struct finding){
			forbidden ? 15 : 8,
			xasprintf("The %s device %s never suspends", device->parent, device->name),
			xasprintf("It was active for all %.1f s, with the driver %s. Its "
				  "power/control is \"%s\", which %s suspending.",
				  advice->seconds, device->driver, device->control,
				  forbidden ? "forbids" : "allows"),
			xstrdup(forbidden
					? "Write \"auto\" to its power/control, and check that it "
					  "still works: some devices wake badly. A udev rule "
					  "makes that last."
					: "Close what uses it, or shorten its "
					  "power/autosuspend_delay_ms. A negative delay forbids "
					  "suspending."),
			xasprintf(forbidden ? "echo auto | sudo tee %s" : "cat %s", quoted) });
}

static void check(struct advice *advice)
{
	hash_for_each(device, advice->catalog->devices.devices) {
		bool forbidden = streq(device->control, "on");

		if (device->control && device_never_suspended(advice, device) &&
		    (forbidden || is_expected_to_suspend(advice, device)))
			report(advice, device, forbidden);
	}
}

const struct rule active_device_rule = { "active-device", NEEDS_TIME | NEEDS_DEVICES, check };
