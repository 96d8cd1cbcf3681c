// SPDX-License-Identifier: GPL-2.0-only
#include "compare/comparison.h"

/* Runs of fewer steps than this leave over 2% of their energy to chance. */
#define FEWEST_METER_STEPS 50
/* Of the difference of two rounded numbers. Counts can agree by luck, and this is still left. */
#define ROUNDING_DEVIATION 0.408

static const struct change compared[COMPARED_METRICS] = {
	{ "duration_s", "Time", .unit = "s" },
	{ "energy_j", "Energy", .unit = "J" },
	{ "wakeups", "Wake-ups", .unit = "" },
	{ "app_wakeups", "App wake-ups", .unit = "" },
	{ "app_thread_wakeups", "Thread wake-ups", .unit = "" },
	{ "app_cpu_s", "App CPU time", .unit = "s" },
};

static bool is_energy(const struct change *change)
{
	return streq(change->unit, "J");
}

static bool subtracts_idle(const struct change *change, const struct outcomes *arms)
{
	return is_energy(change) && arms[ARM_IDLE].count;
}

/* With the idle power of the same round, so that its error and its drift are in the interval. */
static double sample_of(const struct change *change, const struct outcomes *arms, enum arm arm,
			size_t round)
{
	const struct outcome *run = &arms[arm].runs[round];
	double value = outcome_metric(run, change->metric);

	if (subtracts_idle(change, arms))
		value -= outcome_metric(&arms[ARM_IDLE].runs[round], "average_w") *
			 outcome_metric(run, "duration_s");
	return value;
}

static char *find_flaw(const struct change *change, const struct outcomes *arms, size_t rounds)
{
	int arm_count = subtracts_idle(change, arms) ? ARM_COUNT : ARM_IDLE;
	char *flaw = NULL;

	for (int arm = 0; arm < arm_count; arm++)
		for (size_t round = 0; round < rounds && !flaw; round++)
			flaw = outcome_flaw(&arms[arm].runs[round], change->metric);
	return flaw;
}

/* A meter may lag by a step in every run alike, which no number of runs would reveal. */
static void allow_for_meter(struct change *change, const struct outcomes *arms)
{
	double step = arms->runs->meter_step_s, seconds = INFINITY, watts = 0;

	for (int arm = ARM_A; arm <= ARM_B; arm++) {
		seconds = fmin(seconds, outcomes_estimate(&arms[arm], "duration_s").mean);
		watts = fmax(watts, outcomes_estimate(&arms[arm], "average_w").mean);
	}
	if (seconds >= FEWEST_METER_STEPS * step)
		return;
	change->difference.margin += watts * step;
	change->note = xasprintf("runs of %.3g s are too short for the meter, which moves every "
				 "%g s, so the interval is widened; make each last %g s or more",
				 seconds, step, FEWEST_METER_STEPS * step);
}

static void judge(struct change *change, const struct outcomes *arms, size_t rounds,
		  double confidence)
{
	AUTO_FREE double *a = xcalloc(rounds, sizeof(*a)), *b = xcalloc(rounds, sizeof(*b));
	AUTO_FREE double *differences = xcalloc(rounds, sizeof(*differences));
	const struct estimate *difference = &change->difference;

	for (size_t round = 0; round < rounds; round++) {
		a[round] = sample_of(change, arms, ARM_A, round);
		b[round] = sample_of(change, arms, ARM_B, round);
		differences[round] = b[round] - a[round];
	}
	change->sides[ARM_A] = estimate_mean(a, rounds, CONFIDENCE, 0);
	change->sides[ARM_B] = estimate_mean(b, rounds, CONFIDENCE, 0);
	change->difference = estimate_mean(differences, rounds, confidence,
					   *change->unit ? 0 : ROUNDING_DEVIATION);
	change->note = find_flaw(change, arms, rounds);
	if (change->note)
		change->difference.margin = NAN;
	else if (is_energy(change))
		allow_for_meter(change, arms);
	else if (streq(change->metric, "app_wakeups"))
		change->note = outcomes_doubt(&arms[ARM_A], change->metric)
				       ?: outcomes_doubt(&arms[ARM_B], change->metric);
	if (subtracts_idle(change, arms)) {
		change->metric = "energy_above_idle_j";
		change->label = "Energy over idle";
	}
	if (fabs(difference->mean) > difference->margin)
		change->verdict = difference->mean < 0 ? "better" : "worse";
	else if (!isnan(difference->mean))
		change->verdict = "inconclusive";
}

void comparison_make(struct comparison *comparison, const struct outcomes arms[ARM_COUNT])
{
	size_t rounds = MIN(arms[ARM_A].count, arms[ARM_B].count), judged = 0;

	rounds = MIN(rounds, arms[ARM_IDLE].count ?: rounds);
	*comparison = (struct comparison){ .rounds = rounds };
	comparison->idle_w = outcomes_estimate(&arms[ARM_IDLE], "average_w");
	for (size_t i = 0; i < COMPARED_METRICS; i++) {
		AUTO_FREE char *flaw = find_flaw(&compared[i], arms, rounds);

		judged += !flaw;
	}
	/* Bonferroni: each verdict gets its part of the chance that any is false. */
	for (size_t i = 0; i < COMPARED_METRICS; i++) {
		comparison->changes[i] = compared[i];
		judge(&comparison->changes[i], arms, rounds,
		      1 - (1 - CONFIDENCE) / (double)MAX(judged, 1));
	}
}

void comparison_release(struct comparison *comparison)
{
	for (size_t i = 0; i < COMPARED_METRICS; i++)
		free(comparison->changes[i].note);
}

void comparison_table(const struct comparison *comparison, struct table *table)
{
	static const struct column columns[] = {
		{ .name = "metric", COLUMN_TEXT },	   { .name = "mean_a", COLUMN_MIXED },
		{ .name = "mean_b", COLUMN_MIXED },	   { .name = "stddev_a", COLUMN_MIXED },
		{ .name = "stddev_b", COLUMN_MIXED },	   { .name = "diff", COLUMN_MIXED },
		{ .name = "diff_low", COLUMN_MIXED },	   { .name = "diff_high", COLUMN_MIXED },
		{ .name = "change_percent", COLUMN_REAL }, { .name = "verdict", COLUMN_TEXT },
		{ .name = "runs", COLUMN_INTEGER },	   { .name = "note", COLUMN_TEXT },
	};

	*table = (struct table){ 0 };
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < COMPARED_METRICS; i++) {
		const struct change *change = &comparison->changes[i];
		const struct estimate *a = &change->sides[ARM_A], *b = &change->sides[ARM_B];
		double difference = change->difference.mean, margin = change->difference.margin;

		TABLE_ROW(table, TEXT(change->metric), NUMBER(a->mean), NUMBER(b->mean),
			  NUMBER(a->deviation), NUMBER(b->deviation), NUMBER(difference),
			  NUMBER(difference - margin), NUMBER(difference + margin),
			  NUMBER(100 * ratio(difference, a->mean)), TEXT(change->verdict),
			  NUMBER(comparison->rounds), TEXT(change->note));
	}
}
