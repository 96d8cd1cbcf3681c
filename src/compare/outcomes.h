/* SPDX-License-Identifier: GPL-2.0-only */
/* The summary metrics of each run of a set, and how far they can be trusted. */
#ifndef COMPARE_OUTCOMES_H
#define COMPARE_OUTCOMES_H

#include "compare/set.h"
#include "compare/statistics.h"
#include "report/caveats.h"
#include "report/table.h"

struct outcome {
	struct table summary;
	double own_wakeups;  /* those of the CPUs that the profiler caused */
	double meter_step_s; /* how long the slowest meter of the total takes to move */
	double lost;	     /* records, in the whole run */
	double unseen;	     /* the share of the CPUs' time that the trace lacks */
	bool cut_off, damaged, limited, has_stacks;
	char *no_energy, *no_wakeups; /* why, should they be unknown */
};

struct outcomes {
	const struct set *set;
	struct outcome *runs;
	size_t count;
	struct caveats caveats;
};

/* The range is as in struct fold_options. Returns NULL, or a message. Release it either way. */
char *outcomes_read(struct outcomes *outcomes, const struct set *set, uint64_t range_from,
		    uint64_t range_to);
void outcomes_release(struct outcomes *outcomes);

double outcome_metric(const struct outcome *outcome, const char *metric);
/* One for each run. The caller frees them. */
double *outcomes_metric(const struct outcomes *outcomes, const char *metric);
struct estimate outcomes_estimate(const struct outcomes *outcomes, const char *metric);
/* Why a run's metric is unknown or cannot be trusted; NULL if it can. The caller frees it. */
char *outcome_flaw(const struct outcome *outcome, const char *metric);
/* Why a metric, though right, says little about the app; or NULL. The caller frees it. */
char *outcomes_doubt(const struct outcomes *outcomes, const char *metric);
/* The summary of the set: each metric's mean as its value, and if "spread", its interval. */
void outcomes_summarize(const struct outcomes *outcomes, bool spread, struct table *table);

/* The names of the summary's metrics, with commas between. The caller frees it. */
char *metric_names(void);
/* Adds what is missing from a set as a whole. */
void caveats_find_in_set(struct caveats *caveats, const struct set *set);
/* Moves a run's caveats over, each under its name, if given, unless another had it too. */
void caveats_merge(struct caveats *caveats, struct caveats *of_run, const char *name);

#endif
