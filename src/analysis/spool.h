/* SPDX-License-Identifier: GPL-2.0-only */
/* More numbered tallies than should be in memory: all but a few pages wait in a temporary file. */
#ifndef ANALYSIS_SPOOL_H
#define ANALYSIS_SPOOL_H

#include "analysis/tally.h"

/* Both count tallies. */
#define SPOOL_PAGE 256UL
#define SPOOL_IN_MEMORY (8 * SPOOL_PAGE)

struct spool;

struct spool *spool_new(void);
void spool_free(struct spool *spool);
/* To add to, until the next call. It may lack what was added before. */
struct tally *spool_tally(struct spool *spool, size_t index);
/* Makes the tallies of this one's page whole. What is added from now on is not kept. */
void spool_recall(struct spool *spool, size_t index);
/* NULL, or why the sums are not whole. The caller frees it. */
char *spool_error(const struct spool *spool);

#endif
