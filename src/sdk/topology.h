/* SPDX-License-Identifier: GPL-2.0-only */
/* Which CPUs there are, and what they share. */
#ifndef SDK_TOPOLOGY_H
#define SDK_TOPOLOGY_H

#include <limits.h>
#include <powerprof/record.h>
#include <stdbool.h>

#define PP_CPU_DIR "/sys/devices/system/cpu"

/* Laid out as the kernel's CPU masks are. */
struct pp_cpus {
	unsigned long bits[PP_MAX_CPUS / LONG_BIT];
	int end; /* one past the highest member */
};

static inline bool pp_cpus_has(const struct pp_cpus *cpus, int cpu)
{
	return cpu >= 0 && cpu < cpus->end && (cpus->bits[cpu / LONG_BIT] >> (cpu % LONG_BIT) & 1);
}

/* The first member from "cpu" on, or -1. */
int pp_cpus_next(const struct pp_cpus *cpus, int cpu);
void pp_cpus_add(struct pp_cpus *cpus, int cpu);

#define pp_for_each_cpu(cpu, cpus) \
	for (int cpu = pp_cpus_next(cpus, 0); (cpu) >= 0; (cpu) = pp_cpus_next(cpus, (cpu) + 1))

/* Reads "0-3,8" or "0 1 2". NULL gives no CPUs. */
void pp_cpus_parse(struct pp_cpus *cpus, const char *list);
void pp_cpus_online(struct pp_cpus *cpus);
/* The online CPUs and those that could come online. */
void pp_cpus_present(struct pp_cpus *cpus);

/* "name" is a file under topology/, such as "core_id". Gives -1 if the kernel does not say. */
int pp_topology_id(int cpu, const char *name);
/* A machine that does not say has one package. */
int pp_package_of(int cpu);
/* Whether this is the lowest-numbered online thread of its core. */
bool pp_leads_core(int cpu);
/* The lowest-numbered online CPU of a package, and of a die unless that is -1; or -1. */
int pp_first_cpu_of(int package, int die);

#endif
