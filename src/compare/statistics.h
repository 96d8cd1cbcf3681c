/* SPDX-License-Identifier: GPL-2.0-only */
/* Means with Student's confidence intervals. */
#ifndef COMPARE_STATISTICS_H
#define COMPARE_STATISTICS_H

#include "sdk/base.h"

#define CONFIDENCE 0.95

/* All is unknown if a sample is. One sample has only a mean. */
struct estimate {
	double mean, deviation;
	double margin; /* the interval is the mean, give or take this */
};

/* How many standard errors hold this share of Student's distribution. */
double student_quantile(double confidence, size_t freedom);
/* The interval allows for a standard deviation of at least "least_deviation". */
struct estimate estimate_mean(const double *samples, size_t count, double confidence,
			      double least_deviation);

#endif
