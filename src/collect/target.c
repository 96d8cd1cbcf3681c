// SPDX-License-Identifier: GPL-2.0-only
#include "collect/target.h"

#include "sdk/hash.h"
#include "sdk/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

struct process {
	pid_t key;
	pid_t parent;
	bool zombie, chosen;
	char name[64];
	UT_hash_handle hh;
};

static struct process *list_processes(void)
{
	struct process *all = NULL;
	glob_t files;

	pp_glob(&files, "/proc/[0-9]*/stat");
	for (size_t i = 0; i < files.gl_pathc; i++) {
		AUTO_FREE char *stat = pp_read_text("%s", files.gl_pathv[i]);
		const char *name = stat ? strchr(stat, '(') : NULL;
		const char *end = name ? strrchr(name, ')') : NULL;
		struct process *process;

		if (!end || strlen(end) < strlen(") S 1"))
			continue;
		process = xcalloc(1, sizeof(*process));
		process->key = (pid_t)strtol(stat, NULL, 10);
		process->zombie = end[2] == 'Z';
		process->parent = (pid_t)strtol(end + strlen(") S"), NULL, 10);
		snprintf(process->name, sizeof(process->name), "%.*s", (int)(end - name - 1),
			 name + 1);
		hash_add(all, process);
	}
	globfree(&files);
	return all;
}

static struct process *process_with(struct process *all, pid_t pid)
{
	struct process *process;

	hash_find(all, &pid, process);
	return process;
}

/* The kernel keeps 15 bytes of a name, so a longer one is found by the command line. */
static bool is_named(const struct process *process, const char *name)
{
	AUTO_FREE char *command = NULL;

	if (streq(process->name, name))
		return true;
	command = pp_read_text("/proc/%d/cmdline", process->key);
	return command && (streq(command, name) || streq(basename(command), name));
}

static char *find_processes(struct target *target, const struct collect_options *options)
{
	struct process *all = list_processes();

	hash_for_each(process, all) {
		if (process->zombie || process->key == getpid() ||
		    !(options->target_pid ? process->key == options->target_pid
					  : is_named(process, options->target_process)))
			continue;
		APPEND(target->processes, target->count)->pid = process->key;
		set_text(&target->label, process->name);
	}
	hash_release(all, free);
	if (target->count)
		return NULL;
	if (options->target_pid)
		return xasprintf("no process with pid %d is running", options->target_pid);
	return xasprintf("no process named '%s' is running", options->target_process);
}

static long filesystem_of(const char *path)
{
	struct statfs status;

	return statfs(path, &status) ? 0 : (long)status.f_type;
}

static char *find_cgroup(struct target *target, const char *path)
{
	static const char *const roots[] = { "", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/" };

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		AUTO_FREE char *folder = xasprintf("%s%s", roots[i], path);
		AUTO_FREE char *members = xasprintf("%s/cgroup.procs", folder);
		long type = filesystem_of(members);

		if (type != CGROUP2_SUPER_MAGIC && type != CGROUP_SUPER_MAGIC)
			continue;
		target->cgroup_folder = realpath(folder, NULL);
		target->label = xasprintf("cgroup %s", path);
		return NULL;
	}
	return xasprintf("%s is not a cgroup; give its folder, or its path in /proc/PID/cgroup",
			 path);
}

static void on_exit_of_process(struct watch *watch)
{
	struct target_process *process = container_of(watch, struct target_process, watch);

	close(process->fd);
	process->fd = -1;
	process->target->alive--;
}

char *target_find(struct target *target, const struct collect_options *options, struct loop *loop)
{
	char *error;

	if (options->target_cgroup)
		return find_cgroup(target, options->target_cgroup);
	if (!options->target_pid && !options->target_process)
		return NULL;
	error = find_processes(target, options);
	for (size_t i = 0; i < target->count; i++) {
		struct target_process *process = &target->processes[i];

		process->watch.ready = on_exit_of_process;
		process->target = target;
		/* Before Linux 5.3 this fails, and the run goes on until -d or Ctrl-C. */
		process->fd = (int)syscall(SYS_pidfd_open, process->pid, 0);
		target->alive += process->fd >= 0 || errno != ESRCH;
		loop_watch(loop, process->fd, &process->watch);
	}
	return error;
}

static void describe_process(struct recorder *recorder, pid_t pid)
{
	recorder_emit(recorder, &(struct pp_record){ .kind = PP_RECORD_TARGET,
						     .target = { PP_TARGET_APP, pid } });
}

static void describe_members(const char *folder, struct recorder *recorder)
{
	FTS *walk =
		fts_open((char *const[]){ (char *)folder, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);

	for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
		AUTO_FREE char *members = entry->fts_info == FTS_D
						  ? pp_read_text("%s/cgroup.procs", entry->fts_path)
						  : NULL;
		pid_t pid;

		for (char *next = members; next && (pid = (pid_t)strtol(next, &next, 10));)
			describe_process(recorder, pid);
	}
	if (walk)
		fts_close(walk);
}

/* The path that the kernel reports for a cgroup v2 folder: what follows the mount point. */
static const char *path_in_hierarchy(const char *folder)
{
	AUTO_FREE char *parent = xstrdup(folder);
	size_t mount_length;

	do {
		mount_length = strlen(parent);
		*strrchr(parent, '/') = '\0';
	} while (filesystem_of(parent) == CGROUP2_SUPER_MAGIC);
	return folder[mount_length] ? folder + mount_length : "/";
}

size_t target_family(const struct target *target, pid_t **pids)
{
	struct process *all = target->count ? list_processes() : NULL;
	size_t count = 0;

	*pids = NULL;
	for (size_t i = 0; i < target->count; i++) {
		struct process *process = process_with(all, target->processes[i].pid);

		if (process)
			process->chosen = true;
	}
	hash_for_each(process, all) {
		const struct process *ancestor = process;

		/* The bound is for a list that changed while it was read. */
		for (size_t left = HASH_COUNT(all); ancestor && !ancestor->chosen && left; left--)
			ancestor = process_with(all, ancestor->parent);
		if (ancestor && ancestor->chosen && process->key != getpid())
			*APPEND(*pids, count) = process->key;
	}
	hash_release(all, free);
	return count;
}

void target_describe(const struct target *target, struct recorder *recorder)
{
	const char *folder = target->cgroup_folder;
	AUTO_FREE pid_t *family = NULL;
	size_t count = target_family(target, &family);

	for (size_t i = 0; i < count; i++)
		describe_process(recorder, family[i]);
	if (!folder)
		return;
	describe_members(folder, recorder);
	if (filesystem_of(folder) == CGROUP2_SUPER_MAGIC)
		recorder_emit(recorder, &(struct pp_record){ .kind = PP_RECORD_TARGET,
							     .cgroup = path_in_hierarchy(folder) });
}

bool target_ended(const struct target *target)
{
	return target->count && !target->alive;
}

void target_release(struct target *target)
{
	for (size_t i = 0; i < target->count; i++)
		close_descriptor(&target->processes[i].fd);
	free(target->processes);
	free(target->cgroup_folder);
	free(target->label);
}
