// SPDX-License-Identifier: GPL-2.0-only
/* The rate that the registers count at. */
#include "residency.h"

#if defined(__x86_64__) || defined(__i386__)

#define CALIBRATION_NS (2 * NS_PER_MS)

/* The pair of readings that lie closest together, of a few: an interrupt may come between two. */
static void read_clocks(uint64_t *ticks, uint64_t *ns)
{
	uint64_t best = UINT64_MAX;

	for (int i = 0; i < 5; i++) {
		uint64_t before = __builtin_ia32_rdtsc(), now = now_ns(),
			 after = __builtin_ia32_rdtsc();

		if (after - before < best) {
			best = after - before;
			*ticks = before + best / 2;
			*ns = now;
		}
	}
}

double residency_tsc_hz(struct residency *self)
{
	uint64_t first_ticks = 0, first_ns = 0, ticks = 0, ns = 0;

	if (self->tsc_hz > 0)
		return self->tsc_hz;
	read_clocks(&first_ticks, &first_ns);
	do
		read_clocks(&ticks, &ns);
	while (ns - first_ns < CALIBRATION_NS);
	self->tsc_hz = (double)(ticks - first_ticks) / to_seconds(ns - first_ns);
	return self->tsc_hz;
}

#else

double residency_tsc_hz(struct residency *self)
{
	return self->tsc_hz;
}

#endif
