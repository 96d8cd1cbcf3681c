// SPDX-License-Identifier: GPL-2.0-only
/* Intervals and verdicts, on samples whose truth is known. */
#include "compare/comparison.h"
#include "unit.h"

#define TRIALS 100
#define ROUNDS 10
#define ENERGY 1

struct world {
	double extra_energy; /* B's, as a share */
	double drift;	     /* of the power from one run to the next, as a share */
	double seconds[2], idle_w;
	bool is_skewed;
};

static double noise(const struct world *world)
{
	double normal = sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());

	return 1 + 0.02 * (world->is_skewed ? exp(normal) : normal);
}

static void add_run(struct outcomes *outcomes, const struct world *world, double seconds,
		    double joules)
{
	static const struct column columns[] = { { .name = "metric" },
						 { .name = "value", COLUMN_MIXED } };
	struct outcome *run = APPEND(outcomes->runs, outcomes->count);

	run->meter_step_s = 0.001;
	table_add_columns(&run->summary, columns, ARRAY_SIZE(columns));
	TABLE_ROW(&run->summary, TEXT("duration_s"), NUMBER(seconds));
	TABLE_ROW(&run->summary, TEXT("energy_j"), NUMBER(joules));
	TABLE_ROW(&run->summary, TEXT("average_w"), NUMBER(joules / seconds));
	TABLE_ROW(&run->summary, TEXT("wakeups"), NUMBER(round(5000 * noise(world))));
	TABLE_ROW(&run->summary, TEXT("app_wakeups"), NUMBER(round(900 * noise(world))));
	TABLE_ROW(&run->summary, TEXT("app_thread_wakeups"), NUMBER(round(1000 * noise(world))));
	TABLE_ROW(&run->summary, TEXT("app_cpu_s"), NUMBER(noise(world)));
}

/* Each command adds 10 J to the idle power. */
static struct comparison trial(const struct world *world, unsigned short seed)
{
	unsigned short chance[3] = { 1, 2, seed };
	size_t arm_count = world->idle_w > 0 ? ARM_COUNT : ARM_IDLE;
	struct outcomes arms[ARM_COUNT] = { 0 };
	struct comparison comparison;
	enum arm order[ARM_COUNT];
	double heat = 1;

	srand48(seed);
	for (size_t i = 0; i < ROUNDS * arm_count; i++) {
		enum arm arm;
		double seconds, joules;

		if (i % arm_count == 0)
			shuffle_arms(order, arm_count, chance);
		arm = order[i % arm_count];
		seconds = arm == ARM_IDLE ? 1 : (world->seconds[arm] ?: 1) * noise(world);
		joules = arm == ARM_IDLE ? 0 : 10 * (1 + (arm == ARM_B) * world->extra_energy);
		add_run(&arms[arm], world, seconds,
			(joules + world->idle_w * seconds) * heat * noise(world));
		heat += world->drift;
	}
	comparison_make(&comparison, arms);
	for (int arm = 0; arm < ARM_COUNT; arm++)
		outcomes_release(&arms[arm]);
	return comparison;
}

/* In how many trials any of the metrics from "first" to "last" is called different. */
static int alarms(struct world world, int trials, size_t first, size_t last)
{
	int count = 0;

	for (int seed = 0; seed < trials; seed++) {
		struct comparison comparison = trial(&world, seed);
		bool any = false;

		for (size_t i = first; i <= last; i++)
			any |= !streq(comparison.changes[i].verdict, "inconclusive");
		count += any;
		comparison_release(&comparison);
	}
	return count;
}

TEST(quantiles_are_those_of_the_printed_tables)
{
	assert_near(student_quantile(0.95, 1), 12.706, 0.001);
	assert_near(student_quantile(0.95, 2), 4.303, 0.001);
	assert_near(student_quantile(0.95, 9), 2.262, 0.001);
	assert_near(student_quantile(0.99, 4), 4.604, 0.001);
	assert_near(student_quantile(0.99, 29), 2.756, 0.001);
	assert_near(student_quantile(0.95, 9999), 1.960, 0.001);
}

/* At 5%, over 11 in 100 comes once in 200 sets of seeds, and under 70 or over 130 in 2000 less. */
TEST(equal_workloads_are_called_different_at_the_stated_level)
{
	size_t last = COMPARED_METRICS - 1;

	assert_in_range(alarms((struct world){ 0 }, TRIALS, 0, last), 1, 11);
	assert_in_range(alarms((struct world){ 0 }, 20 * TRIALS, 0, last), 70, 130);
	assert_in_range(alarms((struct world){ .is_skewed = true }, TRIALS, 0, last), 0, 11);
}

/* With A always first, this drift would be an alarm every time. */
TEST(a_machine_that_warms_up_raises_no_more_alarms)
{
	assert_in_range(alarms((struct world){ .drift = 0.1 }, TRIALS, ENERGY, ENERGY), 0, 5);
}

TEST(a_tenth_more_energy_is_caught_and_its_interval_holds_the_truth)
{
	int caught = 0, held = 0;

	for (int seed = 0; seed < TRIALS; seed++) {
		struct comparison comparison = trial(&(struct world){ .extra_energy = 0.1 }, seed);
		const struct change *energy = &comparison.changes[ENERGY];

		caught += streq(energy->verdict, "worse");
		held += fabs(energy->difference.mean - 1) <= energy->difference.margin;
		comparison_release(&comparison);
	}
	assert_int_equal(caught, TRIALS);
	assert_in_range(held, 95, TRIALS);
}

TEST(without_idle_power_a_slower_command_costs_the_same)
{
	struct world world = { .seconds = { 1, 3 }, .idle_w = 5 };
	struct comparison comparison = trial(&world, 0);

	assert_near(comparison.changes[ENERGY].sides[ARM_B].mean, 10, 0.5);
	assert_near(comparison.idle_w.mean, 5, 0.1);
	assert_in_range(alarms(world, TRIALS, ENERGY, ENERGY), 0, 5);
	comparison_release(&comparison);
}

TEST(less_than_a_step_of_the_meter_is_no_verdict)
{
	struct world world = { .extra_energy = 0.1, .seconds = { 0.004, 0.004 } };
	struct comparison comparison = trial(&world, 0);

	assert_string_equal(comparison.changes[ENERGY].verdict, "inconclusive");
	assert_non_null(strstr(comparison.changes[ENERGY].note, "too short for the meter"));
	comparison_release(&comparison);
}

TEST(every_order_of_three_is_as_likely)
{
	unsigned short chance[3] = { 0 };
	int seen[ARM_COUNT][ARM_COUNT] = { 0 };
	enum arm order[ARM_COUNT];

	for (int i = 0; i < 6000; i++) {
		shuffle_arms(order, ARM_COUNT, chance);
		seen[order[0]][order[1]]++;
	}
	for (int first = 0; first < ARM_COUNT; first++)
		for (int second = 0; second < ARM_COUNT; second++)
			assert_near(seen[first][second], first == second ? 0 : 1000, 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(quantiles_are_those_of_the_printed_tables),
		cmocka_unit_test(equal_workloads_are_called_different_at_the_stated_level),
		cmocka_unit_test(a_machine_that_warms_up_raises_no_more_alarms),
		cmocka_unit_test(a_tenth_more_energy_is_caught_and_its_interval_holds_the_truth),
		cmocka_unit_test(without_idle_power_a_slower_command_costs_the_same),
		cmocka_unit_test(less_than_a_step_of_the_meter_is_no_verdict),
		cmocka_unit_test(every_order_of_three_is_as_likely),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
