/* SPDX-License-Identifier: GPL-2.0-only */
/* The connection to a target: the user's own ssh or adb, running a shell there. */
#ifndef REMOTE_LINK_H
#define REMOTE_LINK_H

#include "remote/address.h"
#include "remote/wire.h"

#include <signal.h>

struct link {
	const struct address *address;
	bool uses_sudo; /* on the target */
	struct wire wire;
	pid_t pid;
	int messages; /* its standard error */
	int signals;
	sigset_t original_mask;
	/* The latest signal that nobody has taken, or 0. With SIGNAL_TO_JOB if a terminal sent it.
	 */
	int signal;
	bool holds_text; /* as the screen has the terminal */
	struct buffer held;
	int status; /* of ssh or adb, once it is closed */
};

/* Returns NULL, or a message. Either way, link_close() follows. */
char *link_open(struct link *link, const struct address *address, bool uses_sudo);
/* As wire_wait(), and it also passes on messages and notes signals. */
void link_wait(struct link *link, struct pollfd *others, size_t count, int timeout_ms);
/* Prints words from the target, as text whatever they hold. */
void link_print(struct link *link, FILE *out, const uint8_t *bytes, size_t size);
/* Ending it prints what was held. */
void link_hold_text(struct link *link, bool hold);
/* Gives the target this long to hang up first. It may be called again. */
void link_close(struct link *link, uint64_t patience_ns);
const char *link_program(const struct link *link);

#endif
