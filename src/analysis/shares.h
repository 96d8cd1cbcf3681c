/* SPDX-License-Identifier: GPL-2.0-only */
/* Whose energy it was: the fitted model, applied to the cycles and joules of a stretch. */
#ifndef ANALYSIS_SHARES_H
#define ANALYSIS_SHARES_H

#include "analysis/fit.h"
#include "analysis/stretch.h"

/* From the best known to the least. */
enum share_model {
	MODEL_FIT,	   /* the task's own fitted rate */
	MODEL_CYCLES,	   /* a group's fitted energy, shared by cycles */
	MODEL_UNSEPARATED, /* not even told from idle power */
	MODEL_COUNT,
};

struct share {
	const void *key; /* what the "owner" function gave */
	struct range joules;
	double by_model[MODEL_COUNT];
	double pooled_cycles;
	UT_hash_handle hh;
};

struct shares {
	struct share *owners;
	struct share baseline;
	double unattributed;
};

/* An "owner" for which each thread has a share of its own. */
const void *share_by_thread(const struct thread *thread);
/* Threads for which "owner" gives the same pointer share a result. Fails without a model. */
bool shares_compute(struct shares *shares, const struct stretch *stretch,
		    const void *(*owner)(const struct thread *thread));
/* All zeros for an owner that did not run. */
const struct share *shares_of(const struct shares *shares, const void *owner);
/* The name of the model behind most of the joules. */
const char *share_model_name(const struct share *share);
void shares_release(struct shares *shares);

#endif
