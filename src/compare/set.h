/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A set is a folder of ordinary results, run-001 and so on, with a file that holds how many were
 * planned. A comparison is a folder of sets: A, B and perhaps idle.
 */
#ifndef COMPARE_SET_H
#define COMPARE_SET_H

#include "record/result.h"

/* Each run is collected under this name, and gets its number only if it went well. */
#define UNFINISHED_NAME "unfinished"

enum arm {
	ARM_A,
	ARM_B,
	ARM_IDLE,
	ARM_COUNT
};

extern const char *const arm_names[ARM_COUNT];

/* Fills "order" with the first "count" arms, in an order drawn as erand48() does. */
void shuffle_arms(enum arm *order, size_t count, unsigned short chance[3]);

/* What a folder holds. An ordinary result is its own one run. */
struct set {
	char *path;
	bool is_repeated;
	char **runs;
	size_t count, planned;
};

/* Returns NULL, or a message. Release it either way. */
char *set_open(struct set *set, const char *path);
char *set_open_arm(struct set *set, const char *comparison, enum arm arm);
void set_release(struct set *set);
bool is_comparison(const char *path);

/* Makes the folder for "planned" runs, named as a result would be. Returns NULL, or a message. */
char *set_create(struct result *folder, const char *pattern, const char *type, size_t planned);
/* Renames the unfinished run in "top" to KIND-NUMBER in "set". Returns NULL, or a message. */
char *set_keep_run(const struct result *top, const struct result *set, const char *kind,
		   size_t number);
/* Removes it if no run was kept. */
void set_discard_if_empty(struct result *folder);

#endif
