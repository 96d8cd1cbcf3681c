/* SPDX-License-Identifier: GPL-2.0-only */
/* Attaching: which running processes count as the app. */
#ifndef COLLECT_TARGET_H
#define COLLECT_TARGET_H

#include "collect/loop.h"
#include "collect/options.h"
#include "collect/recorder.h"

struct target {
	struct target_process {
		struct watch watch;
		struct target *target;
		pid_t pid;
		int fd;
	} * processes;
	size_t count;
	size_t alive;
	char *cgroup_folder;
	char *label; /* NULL if there is no target */
};

/* Returns NULL, or why the options name nothing. */
char *target_find(struct target *target, const struct collect_options *options, struct loop *loop);
/* Records its processes and their descendants. Call once tracing runs, or a fork could be missed.
 */
void target_describe(const struct target *target, struct recorder *recorder);
/* The processes that it names and their descendants; none for a cgroup. The caller frees them. */
size_t target_family(const struct target *target, pid_t **pids);
/* Whether every process that it named has ended. A cgroup never ends. */
bool target_ended(const struct target *target);
void target_release(struct target *target);

#endif
