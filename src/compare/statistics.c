// SPDX-License-Identifier: GPL-2.0-only
#include "compare/statistics.h"

#define BISECTIONS 60

/* P(|T| < t), where tan(angle) is t / sqrt(freedom): Abramowitz and Stegun, 26.7.3 and 26.7.4. */
static double student_share(double angle, size_t freedom)
{
	double cosine = cos(angle), term = freedom % 2 ? cosine : 1, sum = 0;

	for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	return freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double student_quantile(double confidence, size_t freedom)
{
	double low = 0, high = M_PI_2;

	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (low + high) / 2;

		*(student_share(middle, freedom) < confidence ? &low : &high) = middle;
	}
	return sqrt((double)freedom) * tan(high);
}

struct estimate estimate_mean(const double *samples, size_t count, double confidence,
			      double least_deviation)
{
	struct estimate estimate = { NAN, NAN, NAN };
	double sum = 0, squares = 0;

	for (size_t i = 0; i < count; i++)
		sum += samples[i];
	estimate.mean = ratio(sum, (double)count);
	if (count < 2 || isnan(sum))
		return estimate;
	for (size_t i = 0; i < count; i++)
		squares += pow(samples[i] - estimate.mean, 2);
	estimate.deviation = sqrt(squares / (double)(count - 1));
	estimate.margin = student_quantile(confidence, count - 1) *
			  fmax(estimate.deviation, least_deviation) / sqrt((double)count);
	return estimate;
}
