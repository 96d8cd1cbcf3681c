/* SPDX-License-Identifier: GPL-2.0-only */
/* The few numbers of each segment that graphs are drawn from. They can outlive the segments. */
#ifndef ANALYSIS_TREND_H
#define ANALYSIS_TREND_H

#include "analysis/history.h"

/* As many meters as get a series of their own. */
#define TREND_METERS 12

enum series {
	SERIES_POWER,
	SERIES_WAKEUPS,
	SERIES_BUSY,
	SERIES_REQUESTED_MHZ,
	SERIES_BUSY_MHZ,
	SERIES_UNHALTED, /* the share of the time that SERIES_BUSY_MHZ is the mean of */
	SERIES_METER,	 /* plus its place among the meters */
	SERIES_DEPTH = SERIES_METER + TREND_METERS, /* plus the CPU */
};

struct trend_point {
	struct period period;
	float *values; /* by series; NAN is unknown */
	size_t count;
};

struct trend {
	struct trend_point *points;
	size_t count;
};

/* Follows the fold's changes, and drops what ended more than "longest_ns" ago. */
void trend_update(struct trend *trend, struct fold *fold, uint64_t longest_ns);
/* The mean of "count" neighbouring series over a period, or NAN. */
double trend_mean(const struct trend *trend, struct period period, size_t series, size_t count);
void trend_release(struct trend *trend);

#endif
