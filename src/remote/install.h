/* SPDX-License-Identifier: GPL-2.0-only */
/* Talks to a target's shell until an agent answers, and sends it the collector if need be. */
#ifndef REMOTE_INSTALL_H
#define REMOTE_INSTALL_H

#include "remote/link.h"

struct places {
	const char *install_dir, *tmp_dir; /* NULL for the default */
};

/* Returns NULL, or a message. From then on the link carries packets. */
char *install_and_start(struct link *link, struct places places, bool quiet);

#endif
