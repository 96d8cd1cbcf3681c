// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/rapl.h"

#include <errno.h>

/* Far above any package; and for the platform, above any server. */
#define MAX_PACKAGE_WATTS 2000
#define MAX_PLATFORM_WATTS 20000

int pp_rapl_add_counter(struct pp_host *host, enum pp_rapl_domain domain, int package,
			double joules_per_count, uint64_t wrap)
{
	static const char *const suffixes[] = { "", "/core", "/uncore", "/dram" };
	bool is_part = domain == PP_RAPL_CORE || domain == PP_RAPL_UNCORE;
	struct pp_counter counter = { .role = PP_ROLE_ENERGY,
				      .scale = joules_per_count,
				      .wrap = wrap,
				      .max_rate = MAX_PACKAGE_WATTS };
	char name[32], parent[32];

	if (domain == PP_RAPL_PSYS) {
		counter.name = "psys";
		counter.coverage = PP_COVERS_SYSTEM;
		/* Only servers count it in whole joules. */
		if (!wrap || (double)wrap * joules_per_count > UINT32_MAX / 2.0)
			counter.max_rate = MAX_PLATFORM_WATTS;
		return host->add_counter(host, &counter);
	}
	snprintf(parent, sizeof(parent), "package-%d", package);
	snprintf(name, sizeof(name), "package-%d%s", package, suffixes[domain]);
	counter.name = name;
	counter.parent = is_part ? parent : NULL;
	counter.coverage = is_part ? PP_COVERS_DEVICE : PP_COVERS_PROCESSOR;
	counter.flags = PP_COUNTER_PER_PACKAGE;
	counter.package = package;
	return host->add_counter(host, &counter);
}

void pp_rapl_add_part(struct pp_rapl_meters *meters, struct pp_rapl_meter like,
		      struct pp_register reg)
{
	struct pp_rapl_meter *meter = NULL;

	for (size_t i = 0; i < meters->count; i++)
		if (meters->all[i].domain == like.domain && meters->all[i].package == like.package)
			meter = &meters->all[i];
	if (!meter) {
		meter = APPEND(meters->all, meters->count);
		*meter = like;
	}
	APPEND(meter->parts, meter->part_count)->reg = reg;
}

static void release_meter(struct pp_rapl_meter *meter)
{
	while (meter->part_count)
		pp_register_close(&meter->parts[--meter->part_count].reg);
	free(meter->parts);
	meter->parts = NULL;
}

void pp_rapl_offer(struct pp_rapl_meters *meters, struct pp_host *host)
{
	for (size_t i = 0; i < meters->count; i++) {
		struct pp_rapl_meter *meter = &meters->all[i];

		/* Keeping up with the wraps of a register on every core would wake them all. */
		meter->id = meter->per_core && host->quiet
				    ? -1
				    : pp_rapl_add_counter(host, meter->domain, meter->package,
							  meter->joules_per_count, meter->wrap);
		if (meter->id < 0)
			release_meter(meter);
		else
			host->prefer_cpu(host, meter->parts[0].reg.cpu);
	}
}

/* A package's register can be read on any of its CPUs. */
static int read_part(struct pp_rapl_meter *meter, struct pp_register *reg, uint64_t *value)
{
	int error = pp_register_read(reg, value), other;

	if (!error || error == -EIO || meter->per_core || meter->part_count > 1)
		return error;
	other = pp_first_cpu_of(meter->package, -1);
	if (other < 0 || other == reg->cpu)
		return error;
	reg->cpu = other;
	return reg->files ? pp_register_read(reg, value) : error;
}

/* A sum of counters that wrap together wraps like one of them. */
static bool read_meter(struct pp_rapl_meter *meter, uint64_t *sum)
{
	bool whole = true;

	*sum = 0;
	for (size_t i = 0; i < meter->part_count; i++) {
		struct pp_rapl_part *part = &meter->parts[i];
		uint64_t value;
		int error = read_part(meter, &part->reg, &value);
		bool offline = meter->per_core && error && error != -EIO;

		/* A core that is off draws nothing, but the sum jumps when it goes or comes. */
		whole &= offline == part->offline && (offline || !error);
		part->offline = offline;
		*sum += value;
	}
	*sum &= meter->wrap - 1;
	return whole;
}

void pp_rapl_sample(struct pp_rapl_meters *meters, struct pp_host *host,
		    const struct pp_moment *moment)
{
	for (size_t i = 0; i < meters->count; i++) {
		struct pp_rapl_meter *meter = &meters->all[i];
		uint64_t sum;

		if (meter->id < 0 ||
		    !pp_may_interrupt(moment, meter->part_count > 1 ? -1 : meter->parts[0].reg.cpu))
			continue;
		if (read_meter(meter, &sum))
			host->update(host, meter->id, sum);
		else
			host->fail(host, meter->id);
	}
}

void pp_rapl_release(struct pp_rapl_meters *meters)
{
	for (size_t i = 0; i < meters->count; i++)
		release_meter(&meters->all[i]);
	free(meters->all);
}
