// SPDX-License-Identifier: GPL-2.0-only
/* waiter yield|flag|work: keeps a CPU busy until it is ended, in two ways of waiting or by work. */
#include <sched.h>
#include <string.h>

#define APART __attribute__((noinline, noclone))

static volatile int done;
static volatile unsigned long total;

APART static void wait_for_yield(void)
{
	while (!done)
		sched_yield();
}

APART static void wait_for_flag(void)
{
	while (!done)
		continue;
}

APART static void add(void)
{
	for (unsigned long i = 0; i < 100000; i++)
		total += i;
}

APART static void multiply(void)
{
	for (unsigned long i = 0; i < 100000; i++)
		total *= i;
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "yield"))
		wait_for_yield();
	if (argc == 2 && !strcmp(argv[1], "flag"))
		wait_for_flag();
	while (!done) {
		add();
		multiply();
	}
	return 0;
}
