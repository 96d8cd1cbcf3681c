/* SPDX-License-Identifier: GPL-2.0-only */
/* Which energy meters add up to the machine's total, so that none counts twice. */
#ifndef COLLECT_TOTAL_H
#define COLLECT_TOTAL_H

#include "collect/counters.h"

/*
 * Sets PP_COUNTER_IN_TOTAL on the meters named in the comma-separated "wanted", or on the best
 * that there are. Returns NULL, or a message if the names cannot make a total.
 */
char *total_choose(struct counters *counters, const char *wanted);
bool total_exists(const struct counters *counters);

#endif
