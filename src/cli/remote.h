/* SPDX-License-Identifier: GPL-2.0-only */
/* Working on another machine. Each action returns the exit status. */
#ifndef CLI_REMOTE_H
#define CLI_REMOTE_H

#include "cli/options.h"
#include "remote/address.h"

struct remote_arguments {
	const char *system; /* as typed; NULL for this machine */
	struct address address;
	const char *install_dir, *tmp_dir;
	bool detach;
	uint64_t delay_ns, buffer_bytes;
};

#endif
