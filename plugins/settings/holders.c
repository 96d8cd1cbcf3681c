// SPDX-License-Identifier: GPL-2.0-only
#include "holders.h"

#include "sdk/sysfs.h"

#include <dirent.h>

#define MOST_NAMED 8
/* A server may have a million descriptors, and the collector has its rings to drain. */
#define PATIENCE_NS (100 * NS_PER_MS)
/* A request is made at a program's start, so its descriptor is among the first. */
#define MOST_DESCRIPTORS 1024

/* By the link's text, as following one to a file on a lost server would hang. */
static bool holds(const char *process, const char *path)
{
	AUTO_FREE char *folder = xasprintf("%s/fd", process);
	DIR *descriptors = opendir(folder);
	const struct dirent *entry;
	bool found = false;

	if (!descriptors)
		return false;
	for (int i = 0; !found && i < MOST_DESCRIPTORS && (entry = readdir(descriptors)); i++) {
		char target[64] = "";

		found = readlinkat(dirfd(descriptors), entry->d_name, target, sizeof(target) - 1) >
				0 &&
			streq(target, path);
	}
	closedir(descriptors);
	return found;
}

char *holders_of(const char *path)
{
	uint64_t deadline;
	char *holders = NULL;
	size_t count = 0;
	glob_t processes;

	pp_glob(&processes, "/proc/[0-9]*");
	deadline = clock_ns(CLOCK_THREAD_CPUTIME_ID) + PATIENCE_NS;
	/* The newest first, as the app is among those. */
	for (size_t i = processes.gl_pathc;
	     i-- && count < MOST_NAMED && clock_ns(CLOCK_THREAD_CPUTIME_ID) < deadline;) {
		const char *process = processes.gl_pathv[i];
		AUTO_FREE char *name = NULL, *holder = NULL;

		if (!holds(process, path))
			continue;
		name = pp_read_text("%s/comm", process);
		holder = xasprintf("%s (pid %s)", name ?: "(ended)", basename(process));
		append_text(&holders, ", ", holder);
		count++;
	}
	globfree(&processes);
	return holders;
}
