// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/topology.h"

#include "sdk/sysfs.h"

int pp_cpus_next(const struct pp_cpus *cpus, int cpu)
{
	for (; cpu < cpus->end; cpu++)
		if (pp_cpus_has(cpus, cpu))
			return cpu;
	return -1;
}

void pp_cpus_add(struct pp_cpus *cpus, int cpu)
{
	if (cpu < 0 || cpu >= PP_MAX_CPUS)
		return;
	cpus->bits[cpu / LONG_BIT] |= 1UL << (cpu % LONG_BIT);
	cpus->end = MAX(cpus->end, cpu + 1);
}

void pp_cpus_parse(struct pp_cpus *cpus, const char *list)
{
	*cpus = (struct pp_cpus){ 0 };
	while (list) {
		char *end;
		long first = strtol(list, &end, 10), last = first;

		if (end == list || first < 0)
			return;
		if (*end == '-')
			last = strtol(end + 1, &end, 10);
		for (; first <= last && first < PP_MAX_CPUS; first++)
			pp_cpus_add(cpus, (int)first);
		list = end + (*end == ',');
	}
}

static void read_cpu_list(struct pp_cpus *cpus, const char *name)
{
	AUTO_FREE char *list = pp_read_text(PP_CPU_DIR "/%s", name);
	struct pp_cpus offline;
	glob_t folders;

	pp_cpus_parse(cpus, list);
	if (cpus->end)
		return;

	free(list);
	list = pp_read_text(PP_CPU_DIR "/offline");
	pp_cpus_parse(&offline, list);
	/* Some containers and vendor kernels have the CPUs' folders but not the lists. */
	pp_glob(&folders, PP_CPU_DIR "/cpu[0-9]*");
	for (size_t i = 0; i < folders.gl_pathc; i++) {
		const char *folder = folders.gl_pathv[i];
		int cpu = (int)strtol(strrchr(folder, 'u') + 1, NULL, 10);

		if (streq(name, "present") ||
		    (pp_number_or(1, "%s/online", folder) && !pp_cpus_has(&offline, cpu)))
			pp_cpus_add(cpus, cpu);
	}
	globfree(&folders);
}

void pp_cpus_online(struct pp_cpus *cpus)
{
	read_cpu_list(cpus, "online");
}

void pp_cpus_present(struct pp_cpus *cpus)
{
	read_cpu_list(cpus, "present");
}

int pp_topology_id(int cpu, const char *name)
{
	return (int)pp_number_or(-1, PP_CPU_DIR "/cpu%d/topology/%s", cpu, name);
}

int pp_package_of(int cpu)
{
	int package = pp_topology_id(cpu, "physical_package_id");

	return MAX(package, 0);
}

bool pp_leads_core(int cpu)
{
	AUTO_FREE char *list = pp_read_text(PP_CPU_DIR "/cpu%d/topology/thread_siblings_list", cpu);

	return !list || strtol(list, NULL, 10) == cpu;
}

int pp_first_cpu_of(int package, int die)
{
	struct pp_cpus online;

	pp_cpus_online(&online);
	pp_for_each_cpu(cpu, &online)
		if (pp_package_of(cpu) == package &&
		    (die < 0 || pp_topology_id(cpu, "die_id") == die))
			return cpu;
	return -1;
}
