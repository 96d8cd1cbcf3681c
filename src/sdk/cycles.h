/* SPDX-License-Identifier: GPL-2.0-only */
/* What MPERF and APERF count, for whichever plugin reads them. */
#ifndef SDK_CYCLES_H
#define SDK_CYCLES_H

#include "sdk/x86.h"

#include <powerprof/plugin.h>

struct pp_counter pp_unhalted_counter(const struct pp_x86 *model, int cpu, double tsc_hz);
struct pp_counter pp_cycles_counter(const struct pp_x86 *model, int cpu);

#endif
