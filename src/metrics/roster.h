/* SPDX-License-Identifier: GPL-2.0-only */
/* The series of processes: by name, for the few that matter most, and one for all the others. */
#ifndef METRICS_ROSTER_H
#define METRICS_ROSTER_H

#include "analysis/stretch.h"
#include "metrics/page.h"

struct activity {
	double cpu_s, wakeups, joules;
};

struct roster {
	size_t room; /* for names */
	struct roster_name *names;
	struct activity other, unattributed;
	double baseline_joules;
	bool has_joules;
};

/* Takes in the stretch that follows the last one. */
void roster_update(struct roster *roster, const struct stretch *recent);
/* Unless this "is_last", a new name's series is first shown at 0. */
void page_add_roster(struct page *page, const struct roster *roster, bool is_last);
void roster_release(struct roster *roster);

#endif
