// SPDX-License-Identifier: GPL-2.0-only
/* Raw readings become true increases or marked gaps, over times that a test cannot wait for. */
#include "collect/counters.h"
#include "unit.h"

#define UNIT (1.0 / 16384)
#define WRAP (1ULL << 32)

static struct counters counters;
static double joules;
static int gaps, last_gap;

static void take(__attribute__((unused)) struct record_sink *sink, const struct pp_record *record)
{
	if (record->kind == PP_RECORD_SAMPLE) {
		joules += (double)record->sample.value * UNIT;
	} else {
		gaps++;
		last_gap = (int)record->counter_gap.reason;
	}
}

static struct recorder recorder = { .observer = &(struct record_sink){ .record = take } };

static int set_up(__attribute__((unused)) void **state)
{
	counters_release(&counters);
	counters = (struct counters){ 0 };
	joules = gaps = 0;
	return counters_add(&counters,
			    &(struct pp_counter){ .name = "package-0",
						  .role = PP_ROLE_ENERGY,
						  .scale = UNIT,
						  .wrap = WRAP,
						  .max_rate = 2000 },
			    "test");
}

static void read_at(double seconds, double true_joules)
{
	counters_update(&counters, 0,
			(struct reading){ (uint64_t)(true_joules / UNIT) % WRAP,
					  (uint64_t)((seconds + 1) * NS_PER_S) });
	counters_commit(&counters, &recorder, 0);
}

/* A tool that read only at the ends showed 30,811.1 J for this half hour. */
TEST(a_long_job_keeps_its_wraps)
{
	const double length = 1795.02, truth = 292955.1,
		     period = to_seconds(counters_safe_period(&counters));

	for (int i = 0; i * period < length; i++)
		read_at(i * period, truth * i * period / length);
	read_at(length, truth);
	assert_near(joules, truth, 0.001);
	assert_int_equal(gaps, 0);
}

TEST(any_load_adds_up_over_many_wraps)
{
	srand48(1);
	for (int run = 0; run < 50; run++) {
		double start = drand48() * 1e6, energy = start, time = 0;

		set_up(NULL);
		for (int i = 0; i < 2000; i++) {
			double seconds = 0.001 + drand48() * 30;

			read_at(time, energy);
			time += seconds;
			energy += below(10) ? seconds * drand48() * 600 : 0;
		}
		read_at(time, energy);
		assert_near(joules, energy - start, 0.001);
		assert_int_equal(gaps, 0);
	}
}

TEST(a_reset_is_no_wrap)
{
	read_at(0, 90000);
	read_at(1, 2);
	read_at(2, 12);
	assert_near(joules, 10, 0.001);
	assert_int_equal(gaps, 1);
	assert_int_equal(last_gap, PP_GAP_IMPLAUSIBLE);
}

TEST(one_wild_reading_costs_its_two_intervals)
{
	read_at(0, 100);
	read_at(1, 110);
	read_at(2, 200000);
	read_at(3, 130);
	read_at(4, 140);
	assert_near(joules, 20, 0.001);
	assert_int_equal(gaps, 1);
}

TEST(a_reader_that_was_stopped_for_an_hour_claims_nothing)
{
	read_at(0, 0);
	read_at(1, 150);
	read_at(3601, 150 * 3601);
	assert_near(joules, 150, 0.001);
	assert_int_equal(last_gap, PP_GAP_LATE);
}

/* Here the reset would pass for 146 J after a wrap. */
TEST(a_suspend_breaks_even_a_plausible_increase)
{
	read_at(0, 262000);
	counters_break(&counters, &recorder, PP_GAP_SUSPEND);
	read_at(1, 2);
	read_at(2, 7);
	assert_near(joules, 5, 0.001);
	assert_int_equal(last_gap, PP_GAP_SUSPEND);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_long_job_keeps_its_wraps, set_up),
		cmocka_unit_test_setup(any_load_adds_up_over_many_wraps, set_up),
		cmocka_unit_test_setup(a_reset_is_no_wrap, set_up),
		cmocka_unit_test_setup(one_wild_reading_costs_its_two_intervals, set_up),
		cmocka_unit_test_setup(a_reader_that_was_stopped_for_an_hour_claims_nothing,
				       set_up),
		cmocka_unit_test_setup(a_suspend_breaks_even_a_plausible_increase, set_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
