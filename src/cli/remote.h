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
	bool uses_sudo, detach;
	uint64_t delay_ns, buffer_bytes;
};

struct client;
struct tui;

static inline bool option_is_in(const struct option_spec *spec, const struct option_group *group)
{
	return spec >= group->specs && spec < group->specs + group->count;
}

/* Does the action on the target, with the options as they were typed, and prints what it does. */
int remote_run(const struct arguments *arguments);
/* As collect_once(). "tui" may be NULL. */
int remote_collect(const struct arguments *arguments, struct tui *tui, char **result);
int run_fetch(const struct arguments *arguments);
/* The target's side of them all. */
int run_agent(const struct arguments *arguments);

/* Connects a client, and starts the action there. The app gets no streams if they are NULL. */
void remote_start(struct client *client, const struct arguments *arguments, const int *app_streams);
/* Finishes and releases it, and tells of any failure. Returns the exit status. */
int remote_finish(struct client *client, const struct arguments *arguments);

#endif
