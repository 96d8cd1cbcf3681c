// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/supplies.h"

static void add_supply(struct pp_supplies *self, const char *folder)
{
	AUTO_FREE char *type = pp_read_text("%s/type", folder),
		       *scope = pp_read_text("%s/scope", folder);
	struct pp_battery *battery;

	/* Mice and headsets have batteries too. */
	if (!type || streq(scope, "Device"))
		return;
	/* A charger that is not present now may be plugged in later. */
	if (!streq(type, "Battery")) {
		pp_polled_open(APPEND(self->mains, self->mains_count), "%s/online", folder);
		return;
	}
	if (!pp_number_or(1, "%s/present", folder))
		return;
	battery = APPEND(self->all, self->count);
	battery->folder = xstrdup(folder);
	pp_polled_open(&battery->status, "%s/status", folder);
	pp_polled_open(&battery->power, "%s/power_now", folder);
	pp_polled_open(&battery->current, "%s/current_now", folder);
	pp_polled_open(&battery->voltage, "%s/voltage_now", folder);
	pp_polled_open(&battery->energy, "%s/energy_now", folder);
}

void pp_supplies_open(struct pp_supplies *self)
{
	glob_t folders;

	pp_glob(&folders, PP_SUPPLY_DIR "/*");
	for (size_t i = 0; i < folders.gl_pathc; i++)
		add_supply(self, folders.gl_pathv[i]);
	globfree(&folders);
}

void pp_supplies_close(struct pp_supplies *self)
{
	for (size_t i = 0; i < self->count; i++) {
		free(self->all[i].folder);
		pp_polled_close(&self->all[i].status);
		pp_polled_close(&self->all[i].power);
		pp_polled_close(&self->all[i].current);
		pp_polled_close(&self->all[i].voltage);
		pp_polled_close(&self->all[i].energy);
	}
	for (size_t i = 0; i < self->mains_count; i++)
		pp_polled_close(&self->mains[i]);
	free(self->all);
	free(self->mains);
}

bool pp_is_discharging(struct pp_battery *battery)
{
	char status[32];

	return pp_polled_read(&battery->status, status, sizeof(status)) > 0 &&
	       starts_with(status, "Discharging");
}

bool pp_on_batteries(struct pp_supplies *self)
{
	bool discharging = false;
	int64_t online;

	/* A weak charger and a battery can both feed the machine. */
	for (size_t i = 0; i < self->mains_count; i++)
		if (!pp_polled_number(&self->mains[i], &online) && online)
			return false;
	for (size_t i = 0; i < self->count; i++)
		discharging |= pp_is_discharging(&self->all[i]);
	return discharging;
}
