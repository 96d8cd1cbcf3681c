/* SPDX-License-Identifier: GPL-2.0-only */
/* Result folders: naming, making and finding them. */
#ifndef RECORD_RESULT_H
#define RECORD_RESULT_H

#include "sdk/base.h"

#define DEFAULT_RESULT_PATTERN "r@@@"
#define BINARIES_NAME "binaries"

struct result {
	char *path;
	int folder;
	bool made_folder;
};

/*
 * Makes a folder named by "pattern" and an empty recording in it, both for "owner" alone. Returns
 * the recording's descriptor, or -1 with a message in *error.
 */
int result_create(struct result *result, const char *pattern, const char *type, uid_t owner,
		  gid_t group, char **error);
/* Whether the open recording has lost its name there. */
bool result_is_deleted(const struct result *result, int recording);
/* Makes a deleted result again from its open recording. Returns NULL, or a message. */
char *result_restore(struct result *result, int recording, uid_t owner, gid_t group);
/* Copies a file into the result, for its owner. Returns 0, or an errno. */
int result_keep_binary(const struct result *result, const char *name, int fd);
/* Gives something in a result to the result's owner, where we may. */
void result_hand_over(int folder, int fd);
/* Takes back result_create(), for a run that never began. */
void result_remove(struct result *result);
void result_release(struct result *result);

/* "name" itself; or the newest result that fits it as a pattern, or here if it is NULL. */
char *result_find(const char *name, char **error);

#endif
