/* SPDX-License-Identifier: GPL-2.0-only */
/* The tree behind a flame graph: processes, their threads and their stacks, each with a weight. */
#ifndef EXPORT_FLAME_H
#define EXPORT_FLAME_H

#include "export/export.h"

struct flame_node {
	struct flame_node *children, *sibling;
	double own, total;
	size_t place; /* for whoever numbers them */
	UT_hash_handle hh;
	/* Together, the key. */
	struct flame_node *parent;
	char name[];
};

struct flame {
	struct flame_node *root; /* it has no name, and no weight of its own */
	struct flame_node *nodes;
	const char *unit; /* seconds, joules, wakeups; or samples, if their interval is not known */
	bool has_stacks;
};

/* Returns NULL, or why there is no such weight. Release it either way. */
char *flame_build(struct flame *flame, const struct stretch *stretch, enum weighting weighting);
void flame_release(struct flame *flame);

#endif
