/* SPDX-License-Identifier: GPL-2.0-only */
/* What the CPUs did in a stretch, from the best source that there is for each figure. */
#ifndef ANALYSIS_USAGE_H
#define ANALYSIS_USAGE_H

#include "analysis/stretch.h"

/* Times are seconds. What "busy", "idle" and "offline" leave of the stretch is unknown. */
struct usage {
	bool traced;	 /* from every sleep, and not from statistics */
	bool has_states; /* "idle" is broken down */
	double busy, idle, offline;
	struct state_usage {
		double seconds, entries, exits;
	} states[PP_MAX_IDLE_STATES];
	double wakeups; /* NAN if nothing counted them */

	/* From the CPU's own counters, read for "counted" seconds. */
	double counted, unhalted, cycles;
	/* The frequency that was asked for: its integral, and for how long it is known. */
	double requested_khz_seconds, requested;

	double statistics_seconds, any_idle_seconds, any_idle; /* on the way to "busy" and "idle" */
};

/* One for each CPU below the catalog's "cpu_end". The caller frees them. */
struct usage *usage_by_cpu(const struct stretch *stretch);
/* All CPUs added up. */
struct usage usage_of_machine(const struct stretch *stretch);

/* Each is NAN if it was not measured. */
double usage_busy_percent(const struct usage *usage);
double usage_busy_mhz(const struct usage *usage);
double usage_average_mhz(const struct usage *usage);
double usage_requested_mhz(const struct usage *usage);

#endif
