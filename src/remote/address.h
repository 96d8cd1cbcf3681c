/* SPDX-License-Identifier: GPL-2.0-only */
/* What -target-system names. */
#ifndef REMOTE_ADDRESS_H
#define REMOTE_ADDRESS_H

#include "sdk/base.h"

struct address {
	bool is_android;
	char *login; /* [USER@]HOST, or the serial number; NULL for the only Android device */
	char *port;  /* or NULL */
};

/* Returns NULL, or what "text" should have been. Either way, release the address. */
const char *address_parse(struct address *address, const char *text);
/* The host's name or the serial number, for messages and for naming a result. */
const char *address_name(const struct address *address);
void address_release(struct address *address);

#endif
