/* SPDX-License-Identifier: GPL-2.0-only */
/* In words: what a result lacks and why. Each text is the caller's to free. */
#ifndef REPORT_CAVEATS_H
#define REPORT_CAVEATS_H

#include "analysis/figures.h"

struct caveats {
	char **texts;
	size_t count;
};

/* Everything that keeps the figures of these neighbouring stretches from being whole. */
void caveats_find(struct caveats *caveats, const struct catalog *catalog,
		  const struct stretch *stretches, size_t count);
/* These add why a stack, a name or a line is missing, and how to get it. */
void caveats_find_in_code(struct caveats *caveats, const struct catalog *catalog, bool of_wakeups);
void caveats_find_in_modules(struct caveats *caveats, const struct code *code);
/* Takes the text over. */
void caveats_add(struct caveats *caveats, char *text);
/* Why a report that "needs" this is empty. */
void caveats_add_no_rows(struct caveats *caveats, const struct stretch *stretch, const char *needs);
void caveats_release(struct caveats *caveats);

/* Why no plugin gave "provides", and what would help. */
char *why_missing(const struct catalog *catalog, const char *provides);
/* Why there is no total of energy. */
char *why_no_energy(const struct catalog *catalog);

#endif
