/* SPDX-License-Identifier: GPL-2.0-only */
/* The machine's own batteries and chargers. */
#ifndef SDK_SUPPLIES_H
#define SDK_SUPPLIES_H

#include "sdk/sysfs.h"

#define PP_SUPPLY_DIR "/sys/class/power_supply"
#define JOULES_PER_MICROWATT_HOUR 3.6e-3

struct pp_battery {
	char *folder;
	struct pp_polled status, power, current, voltage, energy;
};

struct pp_supplies {
	struct pp_battery *all;
	size_t count;
	struct pp_polled *mains;
	size_t mains_count;
};

void pp_supplies_open(struct pp_supplies *self);
void pp_supplies_close(struct pp_supplies *self);
bool pp_is_discharging(struct pp_battery *battery);
/* Whether the machine runs on its batteries alone. */
bool pp_on_batteries(struct pp_supplies *self);

#endif
