/* SPDX-License-Identifier: GPL-2.0-only */
/* Lines up each interval's energy with the cycles of the threads that ran in it, for the fit. */
#ifndef ANALYSIS_ATTRIBUTION_H
#define ANALYSIS_ATTRIBUTION_H

#include "analysis/catalog.h"
#include "analysis/fit.h"
#include "analysis/slices.h"

/* The meters of the total that see the same CPUs: one package's, or the whole machine's. */
struct meter_group {
	int package;			    /* -1 for every CPU */
	const struct counter_info **meters; /* the first one's readings bound the intervals */
	size_t meter_count;
	struct fit fit;
	const struct thread *columns[FIT_COLUMNS];
	struct interval *pending; /* the last is still open */
	size_t pending_count;
};

struct attribution {
	const struct catalog *catalog;
	struct slices *slices;
	struct meter_group *groups;
	size_t group_count;
	double *last_khz; /* by CPU, for intervals in which its frequency is not known */
	unsigned int cpu_end;
};

/* NULL if there is no total to attribute. Each thread's cycles go into "slices". */
struct attribution *attribution_new(const struct catalog *catalog, struct slices *slices);
void attribution_free(struct attribution *attribution);

void attribution_energy(struct attribution *attribution, const struct counter_info *meter,
			uint64_t from, uint64_t to, double joules);
void attribution_run(struct attribution *attribution, unsigned int cpu, const struct thread *thread,
		     uint64_t from, uint64_t to);
void attribution_frequency(struct attribution *attribution, unsigned int cpu, uint64_t from,
			   uint64_t to, double khz, bool achieved);
/* Runs may be missing in this time, so it must not teach the fit anything. */
void attribution_doubt(struct attribution *attribution, uint64_t from, uint64_t to);
/* Takes in the intervals that ended by "watermark". At the horizon, the open one too. */
void attribution_settle(struct attribution *attribution, uint64_t watermark);
/* Gives up on intervals that a silent meter has left open since before "time". */
void attribution_forget(struct attribution *attribution, uint64_t time, uint64_t watermark);
/* Adds every thread that it points to, as the subject of an entry. */
void attribution_list_threads(const struct attribution *attribution, struct tally *threads);

bool meter_group_sees(const struct meter_group *group, const struct catalog *catalog,
		      unsigned int cpu);

#endif
