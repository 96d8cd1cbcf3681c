// SPDX-License-Identifier: GPL-2.0-only
/* RAPL energy from perf's "power" PMU. The kernel knows the units and keeps up with the wraps. */
#include "sdk/rapl.h"
#include "sdk/refuse.h"
#include "sdk/x86.h"

static const struct {
	const char *pmu, *event;
	enum pp_rapl_domain domain;
	bool per_core;
} events[] = {
	{ "power", "energy-pkg", PP_RAPL_PACKAGE, false },
	{ "power", "energy-cores", PP_RAPL_CORE, false },
	{ "power", "energy-gpu", PP_RAPL_UNCORE, false },
	{ "power", "energy-ram", PP_RAPL_DRAM, false },
	{ "power", "energy-psys", PP_RAPL_PSYS, false },
	{ "power_core", "energy-core", PP_RAPL_CORE, true },
};

static int add_event(struct pp_rapl_meters *meters, size_t index, bool is_amd)
{
	struct pp_rapl_meter meter = { .domain = events[index].domain,
				       .per_core = events[index].per_core };
	struct pp_cpus cpus, packages = { 0 };
	struct pp_pmu_event event;
	struct pp_register reg;

	if (pp_pmu_find(&event, events[index].pmu, events[index].event))
		return 0;
	meter.joules_per_count = event.scale;
	pp_pmu_cpus(&cpus, events[index].pmu);
	pp_for_each_cpu(cpu, &cpus) {
		/* Some kernels list a CPU for each of AMD's dies, which all read the same counter.
		 */
		bool repeats = meter.domain == PP_RAPL_PSYS || (is_amd && !meter.per_core);
		int error;

		meter.package = meter.domain == PP_RAPL_PSYS ? 0 : pp_package_of(cpu);
		if (repeats && pp_cpus_has(&packages, meter.package))
			continue;
		pp_cpus_add(&packages, meter.package);
		error = pp_register_open_event(&reg, &event, cpu);
		if (error)
			return error;
		pp_rapl_add_part(meters, meter, reg);
	}
	return 0;
}

static int probe(struct pp_host *host)
{
	bool is_amd = pp_x86_identify().vendor == PP_VENDOR_AMD;
	struct pp_rapl_meters *meters = host->state;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		int error = add_event(meters, i, is_amd);

		if (error)
			return pp_refuse_errno(host, "cannot open perf's energy events", -error);
	}
	if (!meters->count)
		return host->refuse(host, "perf has no energy events",
				    "on Intel or AMD hardware, modprobe rapl");
	pp_rapl_offer(meters, host);
	return 0;
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	pp_rapl_sample(host->state, host, moment);
}

static void stop(struct pp_host *host)
{
	pp_rapl_release(host->state);
}

PP_PLUGIN(.name = "rapl-perf", .provides = "energy", .types = PP_COLLECT_ANY, .priority = 120,
	  .state_size = sizeof(struct pp_rapl_meters), .probe = probe, .sample = sample,
	  .stop = stop);
