/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include "sdk/base.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_near(value, wanted, tolerance)                                                     \
	do {                                                                                      \
		if (!(fabs((double)(value) - (wanted)) <= (tolerance)))                           \
			fail_msg(#value " is %.9g, not %.9g", (double)(value), (double)(wanted)); \
	} while (0)

/* Seeded by the test, with srand48(). */
static inline uint64_t below(uint64_t bound)
{
	return ((uint64_t)lrand48() << 31 | lrand48()) % bound;
}

#endif
