/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Brings a result from memory to its folder on disk, whenever that is there and writable. It
 * writes with the owner's rights, and keeps nothing open that would hinder a remount.
 */
#ifndef BOOT_DELIVERY_H
#define BOOT_DELIVERY_H

#include "collect/user.h"
#include "sdk/base.h"

struct delivery {
	char *path; /* absolute, and without links */
	struct user owner;
	ino_t recording; /* its inode, once we have made it */
	off_t sent;
	off_t freed; /* so much of the recording is no longer in memory */
};

/*
 * Starts afresh with an empty folder named by "pattern", which the owner can write to. Returns
 * NULL, or a message.
 */
char *delivery_reserve(struct delivery *delivery, const char *pattern, const char *type);
/* Removes a reserved folder that is still empty. */
void delivery_cancel(const char *path);

/* "staged" is the result's folder in memory. These return 0, or an errno. */
int delivery_update(struct delivery *delivery, int staged);
/* Brings the other files too, and waits for the disk. */
int delivery_finish(struct delivery *delivery, int staged);

#endif
