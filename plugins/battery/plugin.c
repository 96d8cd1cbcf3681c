// SPDX-License-Identifier: GPL-2.0-only
/* What the machine draws from its batteries, for as long as it runs on them alone. */
#include "sdk/pace.h"
#include "sdk/supplies.h"

#define MAX_WATTS 2000
/* A gauge updates no faster, and each read is a talk with the embedded controller. */
#define PERIOD NS_PER_S

struct batteries {
	struct pp_supplies supplies;
	bool by_rate; /* else by how far the stored energy has fallen */
	int id;
	uint64_t last_read;
};

/* Drivers differ on the sign of a discharge, so only the status gives the direction. */
static int read_microwatts(struct pp_battery *battery, int64_t *microwatts)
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

static bool read_batteries(struct batteries *self, uint64_t *sum)
{
	*sum = self->by_rate ? 0 : INT64_MAX;
	for (size_t i = 0; i < self->supplies.count; i++) {
		struct pp_battery *battery = &self->supplies.all[i];
		int64_t value;

		if (self->by_rate && !pp_is_discharging(battery))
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
	int64_t unused;

	pp_supplies_open(&self->supplies);
	if (!self->supplies.count)
		return host->refuse(host, "no battery in " PP_SUPPLY_DIR, NULL);
	if (!pp_on_batteries(&self->supplies))
		return host->refuse(host, "the battery is not discharging", "unplug the charger");
	/* Polling it raises interrupts, which a quiet run avoids if it has another meter. */
	if (host->quiet && host->provided(host, "energy") && !host->knob(host, "energy-total"))
		return 0;

	self->by_rate = true;
	for (size_t i = 0; i < self->supplies.count; i++)
		self->by_rate &= !read_microwatts(&self->supplies.all[i], &unused);
	if (!self->by_rate && pp_polled_number(&self->supplies.all[0].energy, &unused))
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
	if (pp_on_batteries(&self->supplies) && read_batteries(self, &sum))
		host->update(host, self->id, sum);
	else
		host->fail(host, self->id);
}

static void stop(struct pp_host *host)
{
	struct batteries *self = host->state;

	pp_supplies_close(&self->supplies);
}

PP_PLUGIN(.name = "battery", .provides = "energy", .types = PP_COLLECT_ANY, .priority = 102,
	  .state_size = sizeof(struct batteries), .probe = probe, .sample = sample, .stop = stop);
