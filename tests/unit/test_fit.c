// SPDX-License-Identifier: GPL-2.0-only
/* The fit separates what the data can separate, no more, and its ranges hold the truth. */
#include "analysis/fit.h"
#include "unit.h"

#define SEEDS 100
#define BASELINE_WATTS 5
#define HOT FIT_FIRST_TASK
#define COOL (FIT_FIRST_TASK + 1)

static const double watts[] = {
	[FIT_BASELINE] = BASELINE_WATTS, [FIT_REST] = 8, [HOT] = 15, [COOL] = 5
};

static double jitter(double size)
{
	return 1 + size * (2 * drand48() - 1);
}

/* A load gives the share of an interval for which a task runs. */
static struct fit_result fit_run(double (*hot)(int), double (*cool)(int), int intervals)
{
	AUTO_FREE struct fit *fit = xcalloc(1, sizeof(*fit));
	struct fit_result result;

	for (int i = 0; i < intervals; i++) {
		/* A shell starts the tasks, and then there is a little of everything else. */
		double columns[FIT_COLUMNS] = { 0.1, i < 2 ? 0.04 : 0.0002 * drand48(),
						0.1 * hot(i), 0.1 * cool(i) },
		       joules = 0;

		/* The meter is read a little off the interval's edges, and has noise of its own. */
		for (size_t k = 0; k < ARRAY_SIZE(watts); k++) {
			joules += watts[k] * columns[k];
			columns[k] *= jitter(0.005);
		}
		fit_add(fit, columns, joules * jitter(0.02));
	}
	assert_true(fit_solve(fit, &result));
	return result;
}

static double sevens(int i)
{
	return i % 7 < 3;
}

static double elevens(int i)
{
	return i % 11 < 6;
}

static double steady(__attribute__((unused)) int i)
{
	return 1;
}

static void assert_covers(struct range range, double truth)
{
	assert_true(range.low <= truth && truth <= range.high);
	assert_near(range.value, truth, 0.05 * truth);
}

TEST(tasks_that_come_and_go_are_separated)
{
	for (long seed = 0; seed < SEEDS; seed++) {
		struct fit_result result = (srand48(seed), fit_run(sevens, elevens, 100));

		assert_true(result.separate[HOT] && result.separate[COOL]);
		assert_covers(result.rates[HOT], watts[HOT]);
		assert_covers(result.rates[COOL], watts[COOL]);
		assert_covers(result.rates[FIT_BASELINE], BASELINE_WATTS);
	}
}

TEST(tasks_in_step_are_pooled_however_long_the_run)
{
	for (long seed = 0; seed < SEEDS; seed++) {
		struct fit_result result =
			(srand48(seed), fit_run(sevens, sevens, seed ? 100 : 100000));

		assert_false(result.separate[HOT] || result.separate[COOL]);
		assert_true(result.pool_resolved);
		assert_covers(result.rates[FIT_REST], (watts[HOT] + watts[COOL]) / 2);
	}
}

TEST(a_steady_task_is_not_told_from_the_baseline)
{
	for (long seed = 0; seed < SEEDS; seed++) {
		struct fit_result result =
			(srand48(seed), fit_run(sevens, steady, seed ? 100 : 100000));

		assert_false(result.separate[COOL] || result.pool_resolved);
		assert_covers(result.rates[HOT], watts[HOT]);
		assert_covers(result.rates[FIT_BASELINE], BASELINE_WATTS + watts[COOL]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tasks_that_come_and_go_are_separated),
		cmocka_unit_test(tasks_in_step_are_pooled_however_long_the_run),
		cmocka_unit_test(a_steady_task_is_not_told_from_the_baseline),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
