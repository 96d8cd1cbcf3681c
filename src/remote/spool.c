// SPDX-License-Identifier: GPL-2.0-only
#include "remote/spool.h"

#include "collect/bundle.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

char *spool_open(const char *tmp_dir, char **error)
{
	AUTO_FREE char *path = xasprintf("%s/" HOME_PREFIX "%u", tmp_dir, geteuid());
	struct stat status;

	mkdir(tmp_dir, 0755);
	if ((mkdir(path, 0700) && errno != EEXIST) || lstat(path, &status))
		*error = xasprintf("cannot make %s on the target: %s; name another folder with "
				   "-target-tmp-dir",
				   path, strerror(errno));
	else if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
		*error = xasprintf("%s on the target is a link or another user's; remove it, or "
				   "name another folder with -target-tmp-dir",
				   path);
	else
		return xstrdup(path);
	return NULL;
}

/* Not one that is still being unpacked, whose name has a dot. */
static int is_collector(const struct dirent *entry)
{
	return starts_with(entry->d_name, COLLECTOR_PREFIX) && !strchr(entry->d_name, '.');
}

void spool_remove_old_collectors(void)
{
	const char *root = bundle_root();
	AUTO_FREE char *home = NULL;
	AUTO_FREE struct dirent **entries = NULL;
	int count;

	if (!root || !starts_with(basename(root), COLLECTOR_PREFIX))
		return;
	/* Held for good, also by a detached collector that is forked from us. */
	flock(open(root, O_RDONLY | O_CLOEXEC), LOCK_SH);
	home = xasprintf("%s/..", root);
	count = scandir(home, &entries, is_collector, NULL);
	for (int i = 0; i < count; free(entries[i++])) {
		AUTO_FREE char *other = xasprintf("%s/%s", home, entries[i]->d_name);
		AUTO_CLOSE int folder = open(other, O_RDONLY | O_CLOEXEC);

		if (!streq(entries[i]->d_name, basename(root)) && !flock(folder, LOCK_EX | LOCK_NB))
			folder_remove(other);
	}
}
