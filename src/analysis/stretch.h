/* SPDX-License-Identifier: GPL-2.0-only */
/* A stretch of a run with its tally: what every table is made from. Unknown figures are NAN. */
#ifndef ANALYSIS_STRETCH_H
#define ANALYSIS_STRETCH_H

#include "analysis/fold.h"

struct stretch {
	const struct catalog *catalog;
	const struct attribution *attribution;
	const struct tally *tally;
	uint64_t from, to;
	bool machine_wide; /* as the fold that made the tally */
};

struct measurement {
	double total;	/* the increase, or a level's integral over seconds */
	double average; /* the rate, or the mean level */
	double peak;
	double seconds; /* for how long it was read: 0 if the rest is unknown */
};

struct stretch stretch_of_slice(const struct fold *fold, size_t index);
/* One for each of slices_count(). The caller frees them. */
struct stretch *stretches_of(const struct fold *fold);
/* The time measured in it, which leaves pauses out. */
double stretch_seconds(const struct stretch *stretch);
/* From the start of the run. */
double stretch_start(const struct stretch *stretch);
/* Whether it is all of a run that never paused. */
bool stretch_is_everything(const struct stretch *stretch);

struct measurement stretch_counter(const struct stretch *stretch,
				   const struct counter_info *counter);
/* A quantity on all CPUs or packages: the average is that of one. "series" is its first counter. */
struct measurement stretch_series(const struct stretch *stretch, const struct counter_info *series);
/* The measured time in which a counter was not read. */
double stretch_gap(const struct stretch *stretch, struct measurement measurement);
/* Every counter of a role, added up. */
struct measurement stretch_role(const struct stretch *stretch, enum pp_role role);
/* The meters of the total, added up. It is unknown if one of them is. */
struct measurement stretch_energy(const struct stretch *stretch);
/* A processor or a machine cannot run on nothing, so such a meter is not really there. */
bool counter_is_stuck(const struct counter_info *counter);

#endif
