/* SPDX-License-Identifier: GPL-2.0-only */
/* What makes up a summary metric, or its change from a baseline. */
#ifndef COMPARE_CONTRIBUTORS_H
#define COMPARE_CONTRIBUTORS_H

#include "compare/set_report.h"

/* "job" gives the range and the search. "baseline" may have no runs. */
void contributors_print(FILE *out, const char *metric, const struct outcomes *subject,
			const struct outcomes *baseline, const struct set_report *job);

#endif
