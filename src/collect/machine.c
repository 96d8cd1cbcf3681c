// SPDX-License-Identifier: GPL-2.0-only
#include "collect/machine.h"

#include "sdk/topology.h"

#include <sys/utsname.h>

void machine_describe_clocks(struct recorder *recorder)
{
	recorder_emit(recorder, &(struct pp_record){ .kind = PP_RECORD_CLOCK,
						     .time = now_ns(),
						     .clock = { clock_ns(CLOCK_BOOTTIME),
								clock_ns(CLOCK_REALTIME) } });
}

/* x86 without clusters has 65535 here. */
static uint64_t stored_id(int cpu, const char *name)
{
	int id = pp_topology_id(cpu, name);

	return id < 0 || id == UINT16_MAX ? 0 : (uint64_t)id + 1;
}

void machine_describe(struct recorder *recorder)
{
	struct utsname names;
	struct pp_cpus online;

	uname(&names);
	recorder_info(recorder, "version", PACKAGE_VERSION);
	recorder_info(recorder, "host", names.nodename);
	recorder_info(recorder, "kernel", names.release);
	recorder_info(recorder, "machine", names.machine);
	machine_describe_clocks(recorder);

	pp_cpus_online(&online);
	pp_for_each_cpu(cpu, &online)
		recorder_emit(
			recorder,
			&(struct pp_record){
				.kind = PP_RECORD_CPU,
				.cpu = cpu,
				.topology = { .package = stored_id(cpu, "physical_package_id"),
					      .core = stored_id(cpu, "core_id"),
					      .cluster = stored_id(cpu, "cluster_id") } });
}
