// SPDX-License-Identifier: GPL-2.0-only
#include "collect/total.h"

static bool is_meter(const struct counter *counter)
{
	return counter->about.role == PP_ROLE_ENERGY;
}

static struct counter *meter_named(const struct counters *counters, const char *name)
{
	hash_for_each(counter, counters->by_key)
		if (is_meter(counter) && streq(counter->about.name, name))
			return counter;
	return NULL;
}

static char *unknown_meter(const struct counters *counters, const char *name)
{
	AUTO_FREE char *names = NULL;

	hash_for_each(counter, counters->by_key)
		if (is_meter(counter))
			append_text(&names, ", ", counter->about.name);
	return xasprintf("energy-total: no meter is named '%s'; this machine has: %s", name,
			 names ?: "none");
}

static char *choose_named(struct counters *counters, const char *wanted)
{
	AUTO_FREE char *copy = xstrdup(wanted);
	const char *name;

	for (char *rest = copy; (name = strsep(&rest, ","));) {
		struct counter *meter = meter_named(counters, name);

		if (!meter)
			return unknown_meter(counters, name);
		if (meter->about.parent && list_has(wanted, meter->about.parent))
			return xasprintf("energy-total: %s is a part of %s and would count twice",
					 name, meter->about.parent);
		if (meter->about.coverage == PP_COVERS_SYSTEM && strchr(wanted, ','))
			return xasprintf("energy-total: %s sees the whole machine, so anything "
					 "added to it would count twice",
					 name);
		meter->about.flags |= PP_COUNTER_IN_TOTAL;
	}
	return NULL;
}

/* Returns how many meters there are of this coverage, and takes up to "most" of them. */
static size_t take(struct counters *counters, enum pp_coverage coverage, size_t most)
{
	size_t found = 0;

	hash_for_each(counter, counters->by_key)
		if (is_meter(counter) && counter->about.coverage == coverage && found++ < most)
			counter->about.flags |= PP_COUNTER_IN_TOTAL;
	return found;
}

char *total_choose(struct counters *counters, const char *wanted)
{
	if (wanted)
		return choose_named(counters, wanted);
	/* Nothing tells whether one rail feeds another, so several need the user's word. */
	if (!take(counters, PP_COVERS_PROCESSOR, SIZE_MAX) &&
	    !take(counters, PP_COVERS_SYSTEM, 1) && take(counters, PP_COVERS_RAIL, 0) == 1)
		take(counters, PP_COVERS_RAIL, 1);
	return NULL;
}

bool total_exists(const struct counters *counters)
{
	hash_for_each(counter, counters->by_key)
		if (counter->about.flags & PP_COUNTER_IN_TOTAL)
			return true;
	return false;
}
