/* SPDX-License-Identifier: GPL-2.0-only */
/* A fold that is sliced by segment: any range of it on demand, in bounded memory. */
#ifndef ANALYSIS_HISTORY_H
#define ANALYSIS_HISTORY_H

#include "analysis/stretch.h"

/* In the recording's own times. */
struct period {
	uint64_t from, to;
};

/* A period as the stretches that a report wants. They last until the fold is fed again. */
struct excerpt {
	struct stretch *stretches;
	struct tally *sums;
	size_t count;
};

static inline uint64_t period_ns(struct period period)
{
	return period.to - period.from;
}

static inline bool period_equals(struct period a, struct period b)
{
	return a.from == b.from && a.to == b.to;
}

/* What it still holds, as far as its segments are whole. */
struct period history_period(const struct fold *fold);
/* Whether a period may start or end here. */
bool history_is_boundary(const struct fold *fold, uint64_t time);
size_t history_entries(const struct fold *fold);
/* The earliest time whose sums have changed since the last call, or FOREVER. */
uint64_t history_take_changes(struct fold *fold);

/* Makes the step "factor" times as long. */
void history_coarsen(struct fold *fold, unsigned int factor);
/* Drops the oldest segments until those left fit in "longest_ns" and "most_entries". */
void history_trim(struct fold *fold, uint64_t longest_ns, size_t most_entries);
/* For a collection on this machine. */
bool thread_has_ended_here(const struct thread *thread);
/* Frees the causes, ended threads and marks that neither a segment nor "shown" refers to. */
void history_sweep(struct fold *fold, const struct excerpt *shown,
		   bool (*has_ended)(const struct thread *thread));

/* With SLICE_WHOLE the sums are a copy, which stays as it is while the fold goes on. */
void excerpt_make(struct excerpt *excerpt, const struct fold *fold, struct period period,
		  enum slicing slicing);
void excerpt_release(struct excerpt *excerpt);

#endif
