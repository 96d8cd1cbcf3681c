/* SPDX-License-Identifier: GPL-2.0-only */
/* The headline figures of a stretch. Unknown ones are NAN. */
#ifndef ANALYSIS_FIGURES_H
#define ANALYSIS_FIGURES_H

#include "analysis/shares.h"
#include "analysis/usage.h"

struct figures {
	double duration_s, elapsed_s, suspended_s;
	double energy_j, average_w, energy_gap_s;
	/* What rates of wake-ups are over: the duration, less the time that went unseen. */
	double watched_s;
	double wakeups, wakeups_per_s;
	double app_wakeups, app_wakeups_per_s, app_thread_wakeups, app_cpu_s;
	struct range app_energy_j;
	const char *app_energy_model;
	double busy_percent, busy_mhz, average_mhz, requested_mhz;
	double lost_records, self_cpu_s, self_wakeups, app_exit, complete;
	struct usage usage;
};

void figures_compute(struct figures *figures, const struct stretch *stretch);

#endif
