/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers that each CPU reads for itself, as counters and as each sleep's achieved state. */
#ifndef APWR_ACHIEVED_H
#define APWR_ACHIEVED_H

#include "sdk/apwr_abi.h"
#include "sdk/rings.h"

struct achieved {
	const struct pp_trace *trace;
	const struct apwr_readings *readings;
	uint32_t registers; /* a bit for each that is in use */
	double tsc_hz;
	int (*ids)[APWR_REGISTERS]; /* by CPU; -1 for none */
	uint64_t moment, last_moment;
};

/* Chooses the registers, and adds their counters. */
void achieved_init(struct achieved *self, const struct pp_trace *trace,
		   const struct apwr_info *info, const struct apwr_readings *readings);
void achieved_release(struct achieved *self);
void achieved_sample(struct achieved *self, const struct pp_moment *moment);
void achieved_emit(const struct achieved *self, int cpu, const struct apwr_achieved *event);

#endif
