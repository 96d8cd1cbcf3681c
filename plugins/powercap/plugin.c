// SPDX-License-Identifier: GPL-2.0-only
/* Energy from the kernel's powercap zones: RAPL on Intel and AMD, and others' power readings. */
#include "sdk/rapl.h"
#include "sdk/refuse.h"
#include "sdk/x86.h"
#include "zone.h"

#define MICRO 1e-6
/* The range of a DRAM zone whose unit the kernel takes to be 15.3 microjoules. */
#define FIXED_DRAM_RANGE 65712999613ULL
#define MAX_OTHER_WATTS 20000

/* One counter: a zone, or one zone for each die of a package. */
struct meter {
	int id;
	enum pp_rapl_domain domain;
	int package, home_cpu;
	uint64_t wrap;
	struct zone *zones;
	size_t zone_count;
};

struct powercap {
	struct pp_x86 cpu;
	struct meter *meters;
	size_t count;
	bool any_zone;
	int error; /* why the first zone that could not be opened was not */
};

/* By name alone: the numbers of zones are only the order in which they were registered. */
static bool identify(const struct zone *zone, struct meter *meter, int *die)
{
	static const char *const parts[] = {
		[PP_RAPL_CORE] = "core", [PP_RAPL_UNCORE] = "uncore", [PP_RAPL_DRAM] = "dram"
	};
	const char *package = zone->top.name;
	char *rest;

	*die = -1;
	meter->domain = PP_RAPL_PSYS;
	if (zone->is_top && starts_with(zone->own.name, "psys"))
		return true;
	if (!starts_with(package, "package-"))
		return false;
	meter->package = (int)strtol(package + strlen("package-"), &rest, 10);
	if (starts_with(rest, "-die-"))
		*die = (int)strtol(rest + strlen("-die-"), NULL, 10);
	meter->domain = PP_RAPL_PACKAGE;
	for (size_t i = PP_RAPL_CORE; i < ARRAY_SIZE(parts); i++)
		if (streq(zone->own.name, parts[i]))
			meter->domain = i;
	return zone->is_top == (meter->domain == PP_RAPL_PACKAGE);
}

static double joules_per_count(const struct powercap *self, const struct zone *zone,
			       enum pp_rapl_domain domain)
{
	/* The package's range shows the unit that the kernel should have used. */
	if (domain == PP_RAPL_DRAM && (self->cpu.quirks & PP_X86_DRAM_WAS_FIXED) &&
	    zone->own.range == FIXED_DRAM_RANGE && zone->top.range)
		return MICRO * (double)zone->top.range / (double)zone->own.range;
	/* And the other way round: the kernel gives Broadwell-D's the package's unit. */
	if (domain == PP_RAPL_DRAM && (self->cpu.quirks & PP_X86_DRAM_FIXED_UNIT) &&
	    zone->own.range)
		return MICRO * (double)FIXED_DRAM_RANGE / (double)zone->own.range;
	return MICRO;
}

static struct meter *other_die_of(struct powercap *self, const struct meter *wanted,
				  const struct zone *zone)
{
	for (size_t i = 0; i < self->count; i++) {
		struct meter *meter = &self->meters[i];

		if (meter->domain == wanted->domain && meter->package == wanted->package &&
		    meter->wrap == wanted->wrap && streq(meter->zones[0].control, zone->control))
			return meter;
	}
	return NULL;
}

static void keep(struct powercap *self, struct meter meter, struct zone *zone)
{
	if (meter.id < 0) {
		zone_close(zone);
		return;
	}
	*APPEND(meter.zones, meter.zone_count) = *zone;
	*APPEND(self->meters, self->count) = meter;
}

static void add_rapl_zone(struct pp_host *host, struct meter meter, int die, struct zone *zone)
{
	struct powercap *self = host->state;
	bool is_amd = self->cpu.vendor == PP_VENDOR_AMD;
	uint64_t step = (zone->own.range + UINT32_MAX / 2) / UINT32_MAX;
	struct meter *sibling;

	meter.wrap = zone->own.range ? zone->own.range + MAX(step, 1) : 0;
	/* AMD's dies all mirror the socket's one counter, and Intel's have one each. */
	sibling = die >= 0 && !is_amd ? other_die_of(self, &meter, zone) : NULL;
	if (sibling) {
		*APPEND(sibling->zones, sibling->zone_count) = *zone;
		sibling->home_cpu = PP_MAX_CPUS;
		return;
	}
	/* AMD's core zone is one core's, and would pass for all of them. */
	meter.id = is_amd && meter.domain == PP_RAPL_CORE
			   ? -1
			   : pp_rapl_add_counter(host, meter.domain, meter.package,
						 joules_per_count(self, zone, meter.domain),
						 meter.wrap);
	meter.home_cpu = meter.id < 0 ? -1 : pp_first_cpu_of(meter.package, die);
	if (meter.home_cpu >= 0)
		host->prefer_cpu(host, meter.home_cpu);
	keep(self, meter, zone);
}

static void add_other_zone(struct pp_host *host, struct zone *zone)
{
	AUTO_FREE char *name = xasprintf("%s/%s", zone->control, zone->own.name);
	struct pp_counter counter = {
		.name = name, .role = PP_ROLE_ENERGY, .scale = MICRO, .max_rate = MAX_OTHER_WATTS
	};
	struct meter meter = { .home_cpu = -1, .domain = PP_RAPL_DOMAINS };

	counter.wrap = meter.wrap = zone->is_power || !zone->own.range ? 0 : zone->own.range + 1;
	counter.flags = (zone->is_power ? PP_COUNTER_LEVEL : 0) |
			(streq(zone->control, "dtpm") ? PP_COUNTER_ESTIMATE : 0);
	meter.id = host->add_counter(host, &counter);
	keep(host->state, meter, zone);
}

static void add_zone(struct pp_host *host, char *const *folders, size_t count, size_t index)
{
	struct powercap *self = host->state;
	struct meter meter = { 0 };
	struct zone zone;
	int error = zone_open(&zone, folders, count, index), die;

	self->error = self->error ?: error;
	self->any_zone |= !error;
	if (error)
		return;
	if (starts_with(zone.control, "intel-rapl") && !zone.is_power &&
	    identify(&zone, &meter, &die))
		add_rapl_zone(host, meter, die, &zone);
	else
		add_other_zone(host, &zone);
}

static int probe(struct pp_host *host)
{
	struct powercap *self = host->state;
	AUTO_FREE char **folders = NULL;
	size_t count = zones_find(&folders);

	self->cpu = pp_x86_identify();
	/* The MMIO zones repeat package 0, so they only fill in what the others lack. */
	for (int mmio = 0; mmio <= 1; mmio++)
		for (size_t i = 0; i < count; i++)
			if (!!strstr(folders[i], "-mmio:") == mmio)
				add_zone(host, folders, count, i);
	for (size_t i = 0; i < count; i++)
		free(folders[i]);

	if (self->any_zone)
		return 0;
	if (self->error)
		return pp_refuse_errno(host, "cannot read the meters in " POWERCAP_DIR,
				       -self->error);
	return host->refuse(host, "no energy source in " POWERCAP_DIR,
			    "on Intel or AMD hardware, modprobe intel_rapl_msr (virtual machines "
			    "have no meter)");
}

static bool read_meter(struct meter *meter, uint64_t *sum)
{
	*sum = 0;
	for (size_t i = 0; i < meter->zone_count; i++) {
		uint64_t value;

		if (zone_read(&meter->zones[i], &value) || (meter->wrap && value >= meter->wrap))
			return false;
		*sum += value;
	}
	/* A sum of counters that wrap together wraps like one of them. */
	if (meter->wrap)
		*sum %= meter->wrap;
	return true;
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	struct powercap *self = host->state;

	for (size_t i = 0; i < self->count; i++) {
		struct meter *meter = &self->meters[i];
		uint64_t sum;

		if (meter->home_cpu >= 0 && !pp_may_interrupt(moment, meter->home_cpu))
			continue;
		if (read_meter(meter, &sum))
			host->update(host, meter->id, sum);
		else
			host->fail(host, meter->id);
	}
}

static void stop(struct pp_host *host)
{
	struct powercap *self = host->state;

	for (size_t i = 0; i < self->count; i++) {
		for (size_t k = 0; k < self->meters[i].zone_count; k++)
			zone_close(&self->meters[i].zones[k]);
		free(self->meters[i].zones);
	}
	free(self->meters);
}

PP_PLUGIN(.name = "powercap", .provides = "energy", .types = PP_COLLECT_ANY, .priority = 130,
	  .state_size = sizeof(struct powercap), .probe = probe, .sample = sample, .stop = stop);
