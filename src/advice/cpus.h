/* SPDX-License-Identifier: GPL-2.0-only */
/* For rules about CPUs: how each one idled, and one finding for all that have the same fault. */
#ifndef ADVICE_CPUS_H
#define ADVICE_CPUS_H

#include "advice/rule.h"
#include "sdk/topology.h"

#define MOSTLY 0.5

struct culprits {
	struct pp_cpus cpus;
	unsigned int count;
	unsigned int worst;
	double extent; /* the mean over all of the machine's CPUs */
	char *names;   /* "CPU 3", or "CPUs 0-3,8" */
	char *folders; /* theirs in sysfs, as a pattern for a shell */
};

/* How much of a CPU's time a fault spoils, from 0 to 1. */
typedef double extent_on_cpu(const struct advice *advice, unsigned int cpu);

/* Calls "report" once, if any CPU has the fault at all. */
void check_cpus(struct advice *advice, extent_on_cpu *extent,
		void (*report)(struct advice *advice, const struct culprits *culprits));

/* The share of its time that a CPU idled; unknown if it was offline for most of the stretch. */
double idle_share(const struct advice *advice, unsigned int cpu);
/* The index of its deepest idle state, or -1. */
int deepest_index(const struct advice *advice, unsigned int cpu);
/* That state; or an empty one, which no limit rules out. */
const struct idle_state *deepest_state(const struct advice *advice, unsigned int cpu);
/* The share of its time that it asked for that state. */
double deepest_share(const struct advice *advice, unsigned int cpu);
/* The share that it idled in other states; but 0 unless it mostly idled, and mostly in those. */
double shallow_share(const struct advice *advice, unsigned int cpu);
/* Its wake-ups, less those that the profiler caused or, without a trace, may have caused. */
double own_wakeups(const struct advice *advice, unsigned int cpu);
/* A sentence on its shares. The caller frees it. */
char *describe_idling(const struct advice *advice, unsigned int cpu);
/* A sentence on what woke it most, or NULL. The caller frees it. */
char *describe_top_cause(const struct advice *advice, unsigned int cpu);

/* The mean share of a core's or a package's time in achieved states from C<level> on. */
double achieved_share(const struct advice *advice, enum pp_role role, unsigned int place,
		      int level);
/* 6 for "C6", "PC6" and "C6-SKX"; 0 for a name of any other form. */
int level_of_state(const char *name);

static inline bool share_a_core(const struct catalog *catalog, unsigned int a, unsigned int b)
{
	const struct cpu_info *first = &catalog->cpus[a], *second = &catalog->cpus[b];

	return a == b || (first->core >= 0 && first->core == second->core &&
			  first->package == second->package);
}

#endif
