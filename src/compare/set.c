// SPDX-License-Identifier: GPL-2.0-only
#include "compare/set.h"

#include "collect/user.h"
#include "record/format.h"
#include "sdk/sysfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#define RUN_FORMAT "%s-%03zu"

const char *const arm_names[ARM_COUNT] = { "A", "B", "idle" };

void shuffle_arms(enum arm *order, size_t count, unsigned short chance[3])
{
	for (size_t arm = 0; arm < count; arm++) {
		size_t place = (size_t)(erand48(chance) * (double)(arm + 1));

		order[arm] = arm;
		order[arm] = order[place];
		order[place] = arm;
	}
}

/* Negative if it is no set. */
static int64_t planned_runs(const char *path)
{
	AUTO_FREE char *recording = xasprintf("%s/" RECORDING_NAME, path);

	return access(recording, F_OK) ? pp_number_or(-1, "%s/" RUNS_NAME, path) : -1;
}

bool is_comparison(const char *path)
{
	AUTO_FREE char *first = xasprintf("%s/%s", path, arm_names[ARM_A]);

	return planned_runs(path) >= 0 && planned_runs(first) >= 0;
}

static int is_run(const struct dirent *entry)
{
	const char *number = entry->d_name + strlen("run-");

	return starts_with(entry->d_name, "run-") && *number &&
	       !number[strspn(number, "0123456789")];
}

char *set_open(struct set *set, const char *path)
{
	AUTO_FREE struct dirent **entries = NULL;
	int64_t planned = planned_runs(path);
	int count;

	*set = (struct set){ xstrdup(path), .is_repeated = planned >= 0,
			     .planned = MAX(planned, 1) };
	if (!set->is_repeated) {
		*APPEND(set->runs, set->count) = xstrdup(path);
		return NULL;
	}
	if (is_comparison(path))
		return xasprintf("%s is a comparison; name one side of it, %s/A or %s/B", path,
				 path, path);
	count = scandir(path, &entries, is_run, versionsort);
	for (int i = 0; i < count; i++) {
		*APPEND(set->runs, set->count) = xasprintf("%s/%s", path, entries[i]->d_name);
		free(entries[i]);
	}
	return set->count ? NULL : xasprintf("%s holds no finished run", path);
}

char *set_open_arm(struct set *set, const char *comparison, enum arm arm)
{
	AUTO_FREE char *path = xasprintf("%s/%s", comparison, arm_names[arm]);

	return set_open(set, path);
}

void set_release(struct set *set)
{
	for (size_t i = 0; i < set->count; i++)
		free(set->runs[i]);
	free(set->runs);
	free(set->path);
	*set = (struct set){ 0 };
}

char *set_create(struct result *folder, const char *pattern, const char *type, size_t planned)
{
	struct user owner = user_invoking();
	char *error = NULL;
	AUTO_CLOSE int fd = result_create(folder, pattern, type, owner.uid, owner.gid, &error);

	if (fd < 0)
		return error;
	if (dprintf(fd, "%zu\n", planned) >= 0 &&
	    !renameat(folder->folder, RECORDING_NAME, folder->folder, RUNS_NAME))
		return NULL;
	error = xasprintf("cannot write to %s: %s", folder->path, strerror(errno));
	result_remove(folder);
	return error;
}

char *set_keep_run(const struct result *top, const struct result *set, const char *kind,
		   size_t number)
{
	AUTO_FREE char *name = xasprintf(RUN_FORMAT, kind, number);

	if (!renameat(top->folder, UNFINISHED_NAME, set->folder, name))
		return NULL;
	return xasprintf("cannot keep the run as %s/%s: %s", set->path, name, strerror(errno));
}

void set_discard_if_empty(struct result *folder)
{
	AUTO_FREE struct dirent **entries = NULL;
	int count = folder->path ? scandirat(folder->folder, ".", &entries, NULL, NULL) : -1;

	for (int i = 0; i < count; i++)
		free(entries[i]);
	/* The folder itself, its parent and the plan. */
	if (count == 3 && !unlinkat(folder->folder, RUNS_NAME, 0))
		result_remove(folder);
}
