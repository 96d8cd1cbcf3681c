// SPDX-License-Identifier: GPL-2.0-only
#include "devices.h"

/*
 * A gauge that counts only charge gets a voltage that is the same at both readings: the present
 * one sags under load, and that would outweigh a night's drain.
 */
static double microwatt_hours(const struct pp_battery *battery, const char *which)
{
	int64_t energy = pp_number_or(-1, "%s/energy_%s", battery->folder, which);
	int64_t charge, empty, full, microvolts;

	if (energy >= 0)
		return (double)energy;
	charge = pp_number_or(-1, "%s/charge_%s", battery->folder, which);
	/* These are an empty and a full battery's. ACPI gives only the first, as the nominal one.
	 */
	empty = pp_number_or(0, "%s/voltage_min_design", battery->folder);
	full = pp_number_or(0, "%s/voltage_max_design", battery->folder);
	microvolts = empty > 0 && full > 0 ? empty + (full - empty) / 2 : MAX(empty, full);
	return charge >= 0 && microvolts > 0 ? (double)charge * (double)microvolts / 1e6 : NAN;
}

struct charge charge_read(struct pp_supplies *supplies)
{
	struct charge charge = { 0, 0 };

	if (!pp_on_batteries(supplies))
		return (struct charge){ NAN, NAN };
	for (size_t i = 0; i < supplies->count; i++) {
		charge.stored += microwatt_hours(&supplies->all[i], "now");
		charge.full += microwatt_hours(&supplies->all[i], "full");
	}
	return charge;
}
