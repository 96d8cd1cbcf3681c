/* SPDX-License-Identifier: GPL-2.0-only */
/* Whose collection it is, and who runs the app. */
#ifndef COLLECT_USER_H
#define COLLECT_USER_H

#include <sys/types.h>

struct user {
	uid_t uid;
	gid_t gid;
};

/* The real user or, under sudo, the one who typed it. */
struct user user_invoking(void);
/* By name or number; NULL gives the invoking user. Returns NULL, or a message. */
char *user_find(struct user *user, const char *name);
/* Opens and makes files with that user's rights, until the next call. */
void user_act_as(const struct user *user);
/* For good, with that user's groups, HOME, USER and LOGNAME. Returns 0, or -1 with errno. */
int user_become(const struct user *user);

#endif
