/* SPDX-License-Identifier: GPL-2.0-only */
/* The socket in a result folder through which "-command" reaches the collector. */
#ifndef COLLECT_CONTROL_H
#define COLLECT_CONTROL_H

#include "collect/loop.h"
#include "collect/user.h"

#define CONTROL_MESSAGE_BYTES 1024
#define CONTROL_ENDED "!the collection has ended"

struct control {
	/*
	 * Carries out a command, and returns the reply for the sender to print: one that starts
	 * with "!" is an error. NULL holds the reply back until control_close().
	 */
	char *(*handle)(struct control *control, const char *command);
	struct watch watch;
	struct loop *loop;
	struct control_client *clients;
	int folder, listener;
};

/* Returns 0, or an errno. */
int control_open(struct control *control, struct loop *loop, int folder, const struct user *owner);
void control_close(struct control *control);

/* Sends a command. Returns the socket on which its reply will come, or -1 with errno. */
int control_begin(const char *result, const char *command);
/* Returns 0 and the reply, which the caller frees; or an errno. */
int control_send(const char *result, const char *command, char **reply);

#endif
