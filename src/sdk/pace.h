/* SPDX-License-Identifier: GPL-2.0-only */
/* For sources that change too slowly, or cost too much, to be read at every interval. */
#ifndef SDK_PACE_H
#define SDK_PACE_H

#include "sdk/base.h"

#include <powerprof/plugin.h>

/* Whether to read now: at an edge, or about "period" after the time kept in *last. */
static inline bool pp_is_due(uint64_t *last, const struct pp_moment *moment, uint64_t period)
{
	if (!moment->edge && moment->time - *last < period - period / 20)
		return false;
	*last = moment->time;
	return true;
}

#endif
