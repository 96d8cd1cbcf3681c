// SPDX-License-Identifier: GPL-2.0-only
/* What the machine draws from its batteries, for as long as it runs on them alone. */
#include "sdk/pace.h"
#include "sdk/sysfs.h"

#define SUPPLY_DIR "/sys/class/power_supply"
#define MAX_WATTS 2000
#define JOULES_PER_MICROWATT_HOUR 3.6e-3
/* A gauge updates no faster, and each read is a talk with the embedded controller. */
#define PERIOD NS_PER_S

struct battery {
	struct pp_polled status, power, current, voltage, energy;
};

struct batteries {
	struct battery *all;
	size_t count;
	struct pp_polled *mains;
	size_t mains_count;
	bool by_rate; /* else by how far the stored energy has fallen */
	int id;
	uint64_t last_read;
};

static void add_supply(struct batteries *self, const char *folder)
{
	AUTO_FREE char *type = pp_read_text("%s/type", folder),
		       *scope = pp_read_text("%s/scope", folder);
	struct battery *battery;

	/* Mice and headsets have batteries too. */
	if (!type || streq(scope, "Device") || !pp_number_or(1, "%s/present", folder))
		return;
	if (!streq(type, "Battery")) {
		pp_polled_open(APPEND(self->mains, self->mains_count), "%s/online", folder);
		return;
	}
	battery = APPEND(self->all, self->count);
	pp_polled_open(&battery->status, "%s/status", folder);
	pp_polled_open(&battery->power, "%s/power_now", folder);
	pp_polled_open(&battery->current, "%s/current_now", folder);
	pp_polled_open(&battery->voltage, "%s/voltage_now", folder);
	pp_polled_open(&battery->energy, "%s/energy_now", folder);
}

/* Drivers differ on the sign of a discharge, so only the status gives the direction. */
static int read_microwatts(struct battery *battery, int64_t *microwatts)
{
	int64_t current, voltage;
	int error;

	if (!pp_polled_number(&battery->power, microwatts)) {
		*microwatts = llabs(*microwatts);
		return 0;
	}
	error = pp_polled_number(&battery->current, &current)
			?: pp_polled_number(&battery->voltage, &voltage);
	*microwatts =
		error ? 0
		      : (int64_t)__builtin_fmin(
				__builtin_fabs((double)current * (double)voltage / 1e6), 1e15);
	return error;
}

static bool is_discharging(struct battery *battery)
{
	char status[32];

	return pp_polled_read(&battery->status, status, sizeof(status)) > 0 &&
	       starts_with(status, "Discharging");
}

static bool on_batteries(struct batteries *self)
{
	bool discharging = false;
	int64_t online;

	/* A weak charger and a battery can both feed the machine. */
	for (size_t i = 0; i < self->mains_count; i++)
		if (!pp_polled_number(&self->mains[i], &online) && online)
			return false;
	for (size_t i = 0; i < self->count; i++)
		discharging |= is_discharging(&self->all[i]);
	return discharging;
}

static bool read_batteries(struct batteries *self, uint64_t *sum)
{
	*sum = self->by_rate ? 0 : INT64_MAX;
	for (size_t i = 0; i < self->count; i++) {
		struct battery *battery = &self->all[i];
		int64_t value;

		if (self->by_rate && !is_discharging(battery))
			continue;
		if (self->by_rate ? read_microwatts(battery, &value)
				  : pp_polled_number(&battery->energy, &value))
			return false;
		*sum += self->by_rate ? value : -value;
	}
	/* Just after unplugging, a gauge gives 0 until it has a figure. */
	return *sum;
}

static int probe(struct pp_host *host)
{
	struct pp_counter counter = { .name = "battery",
				      .role = PP_ROLE_ENERGY,
				      .coverage = PP_COVERS_SYSTEM };
	struct batteries *self = host->state;
	glob_t folders;
	int64_t unused;

	pp_glob(&folders, SUPPLY_DIR "/*");
	for (size_t i = 0; i < folders.gl_pathc; i++)
		add_supply(self, folders.gl_pathv[i]);
	globfree(&folders);
	if (!self->count)
		return host->refuse(host, "no battery in " SUPPLY_DIR, NULL);
	if (!on_batteries(self))
		return host->refuse(host, "the battery is not discharging", "unplug the charger");
	/* Polling it raises interrupts, which a quiet run avoids if it has another meter. */
	if (host->quiet && host->provided(host, "energy") && !host->knob(host, "energy-total"))
		return 0;

	self->by_rate = true;
	for (size_t i = 0; i < self->count; i++)
		self->by_rate &= !read_microwatts(&self->all[i], &unused);
	if (!self->by_rate && pp_polled_number(&self->all[0].energy, &unused))
		return host->refuse(host, "the battery reports no power, current or energy", NULL);
	counter.flags = self->by_rate ? PP_COUNTER_LEVEL : 0;
	counter.scale = self->by_rate ? 1e-6 : JOULES_PER_MICROWATT_HOUR;
	/* Stored energy falls in steps that can be a minute's worth, so no rate is impossible. */
	counter.max_rate = self->by_rate ? MAX_WATTS : 0;
	self->id = host->add_counter(host, &counter);
	return 0;
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	struct batteries *self = host->state;
	uint64_t sum;

	if (!pp_is_due(&self->last_read, moment, PERIOD))
		return;
	if (on_batteries(self) && read_batteries(self, &sum))
		host->update(host, self->id, sum);
	else
		host->fail(host, self->id);
}

static void stop(struct pp_host *host)
{
	struct batteries *self = host->state;

	for (size_t i = 0; i < self->count; i++) {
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

PP_PLUGIN(.name = "battery", .provides = "energy", .types = PP_COLLECT_ANY, .priority = 102,
	  .state_size = sizeof(struct batteries), .probe = probe, .sample = sample, .stop = stop);
