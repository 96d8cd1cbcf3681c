/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the residency plugin share: a list of things to read. */
#ifndef RESIDENCY_RESIDENCY_H
#define RESIDENCY_RESIDENCY_H

#include "sdk/registers.h"
#include "sdk/x86.h"

#include <powerprof/plugin.h>

struct reading {
	struct pp_register reg;
	struct pp_polled file; /* if it has a path, it is read instead */
	uint64_t mask;
	int id;
	int package;  /* if not -1, any CPU of this package can read it */
	bool is_flag; /* whether any bit of "mask" is set */
	bool repeats; /* the register is the previous reading's */
	bool slow;    /* not worth reading more than ten times a second */
};

struct residency {
	struct pp_host *host;
	struct pp_x86 cpu;
	struct pp_cpus online, package_leaders;
	struct pp_msr_files files;
	struct reading *readings;
	size_t count;
	double tsc_hz;
	int error;    /* the first that was not just a missing register */
	bool covered; /* a better plugin has some of the counters */
	uint64_t last_slow_read;
};

/* Takes over the reading's register or file. */
void residency_add(struct residency *self, const struct pp_counter *counter,
		   struct reading reading);
/*
 * Opens a register by its PMU event if the kernel has that PMU, or else by its address. "pmu" may
 * be NULL. Gives the present value of one that was opened by address.
 */
bool residency_open(struct residency *self, struct pp_register *reg, int cpu, const char *pmu,
		    const char *event, uint32_t address, uint64_t *value);
double residency_tsc_hz(struct residency *self);

void add_achieved_frequency(struct residency *self);
void add_achieved_states(struct residency *self);
void add_throttling(struct residency *self);

#endif
