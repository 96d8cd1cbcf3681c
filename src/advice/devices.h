/* SPDX-License-Identifier: GPL-2.0-only */
/* For rules about devices. */
#ifndef ADVICE_DEVICES_H
#define ADVICE_DEVICES_H

#include "advice/rule.h"
#include "analysis/platform_tallies.h"

/* Its totals are read a moment apart from the edges, and stand still in a system suspend. */
#define LEAST_ACTIVE_SHARE 0.9

static inline double device_figure(const struct advice *advice, const struct device *device,
				   enum device_figure figure)
{
	return tally_get(advice->stretch->tally, device_key(device, figure)).value;
}

/* Nothing could suspend one without a driver, and a virtual one saves nothing by it. */
static inline bool device_never_suspended(const struct advice *advice, const struct device *device)
{
	return device->name && device->parent && device->driver &&
	       !starts_with(device->driver, "virtio") &&
	       device_figure(advice, device, DEVICE_SECONDS) >=
		       LEAST_ACTIVE_SHARE * advice->seconds &&
	       device_figure(advice, device, DEVICE_SECONDS + 1) <= 0;
}

#endif
