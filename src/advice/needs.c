// SPDX-License-Identifier: GPL-2.0-only
/* Whether a result has what a rule needs, and if not, how to get it. */
#include "advice/rule.h"
#include "report/caveats.h"

/* A second, less what starting and stopping may take of it. */
#define LEAST_SECONDS 0.9

char *advice_lacks(const struct advice *advice, enum need need)
{
	const struct catalog *catalog = advice->catalog;

	switch (need) {
	case NEEDS_TIME:
		return advice->seconds >= LEAST_SECONDS ? NULL
							: xstrdup("under a second was measured");
	case NEEDS_TRACE:
		return catalog->traced_count && advice->watched_s >= LEAST_SECONDS
			       ? NULL
			       : why_missing(catalog, "wakeups");
	default:
		return NULL;
	}
}
