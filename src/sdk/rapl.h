/* SPDX-License-Identifier: GPL-2.0-only */
/* RAPL's energy domains: named and added up alike, whichever way they are read. */
#ifndef SDK_RAPL_H
#define SDK_RAPL_H

#include "sdk/registers.h"

#include <powerprof/plugin.h>

enum pp_rapl_domain {
	PP_RAPL_PACKAGE,
	PP_RAPL_CORE,
	PP_RAPL_UNCORE,
	PP_RAPL_DRAM,
	PP_RAPL_PSYS,
	PP_RAPL_DOMAINS,
};

/* Returns the counter's id, or -1 if a better plugin has the domain. */
int pp_rapl_add_counter(struct pp_host *host, enum pp_rapl_domain domain, int package,
			double joules_per_count, uint64_t wrap);

/* A domain that is the sum of registers: of one, of one per die, or of one per core. */
struct pp_rapl_meter {
	enum pp_rapl_domain domain;
	int package;
	double joules_per_count;
	uint64_t wrap; /* 0, or a power of two */
	bool per_core;
	int id;
	struct pp_rapl_part {
		struct pp_register reg;
		bool offline;
	} * parts;
	size_t part_count;
};

struct pp_rapl_meters {
	struct pp_rapl_meter *all;
	size_t count;
};

/* Adds a register to the meter of its domain and package, which is made like "like". */
void pp_rapl_add_part(struct pp_rapl_meters *meters, struct pp_rapl_meter like,
		      struct pp_register reg);
/* Adds the meters' counters, and drops those that a better plugin has. */
void pp_rapl_offer(struct pp_rapl_meters *meters, struct pp_host *host);
void pp_rapl_sample(struct pp_rapl_meters *meters, struct pp_host *host,
		    const struct pp_moment *moment);
void pp_rapl_release(struct pp_rapl_meters *meters);

#endif
