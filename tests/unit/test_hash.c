// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/hash.h"
#include "unit.h"

#define KEYS 4096
/* uthash doubles its buckets while one has this many. */
#define CROWDED HASH_BKT_CAPACITY_THRESH

/* With as many buckets as keys. */
static void assert_spread(const void *keys, size_t size)
{
	unsigned int buckets[KEYS] = { 0 };

	for (size_t i = 0; i < KEYS; i++)
		assert_in_range(++buckets[hash_bytes((const char *)keys + i * size, size) % KEYS],
				1, CROWDED);
}

TEST(names_that_differ_only_at_their_end_are_spread)
{
	for (size_t length = 4; length <= 24; length++) {
		AUTO_FREE char *names = xcalloc(KEYS + 1, length);

		for (size_t i = 0; i < KEYS; i++)
			snprintf(names + i * length, length + 1, "%0*zu", (int)length, i);
		assert_spread(names, length);
	}
}

TEST(whole_numbers_in_doubles_are_spread)
{
	double numbers[KEYS];

	for (size_t i = 0; i < KEYS; i++)
		numbers[i] = (double)i;
	assert_spread(numbers, sizeof(*numbers));
}

TEST(the_checksum_is_the_one_that_stored_results_have)
{
	assert_int_equal((uint32_t)checksum_bytes("a binary's code", 15), 0x62dffa33);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_that_differ_only_at_their_end_are_spread),
		cmocka_unit_test(whole_numbers_in_doubles_are_spread),
		cmocka_unit_test(the_checksum_is_the_one_that_stored_results_have),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
