// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/tasks.h"

#include <math.h>

#define UNKNOWN_NAME "(unknown)"

/* A target that has not been seen to run yet. */
struct awaited_pid {
	uint64_t key;
	uint64_t role;
	UT_hash_handle hh;
};

struct former_holder {
	uint64_t born;
	struct thread *thread;
};

static struct thread *new_thread(struct tasks *tasks, uint64_t tid, struct thread *previous)
{
	struct thread *thread = xcalloc(1, sizeof(*thread));

	tasks->thread_count++;
	thread->key = tid;
	if (previous) {
		thread->formers = previous->formers;
		thread->former_count = previous->former_count;
		*APPEND(thread->formers, thread->former_count) =
			(struct former_holder){ previous->born, previous };
		previous->formers = NULL;
		previous->former_count = 0;
		HASH_DEL(tasks->threads, previous);
	}
	hash_add(tasks->threads, thread);
	return thread;
}

struct thread *tasks_thread_at(struct tasks *tasks, uint64_t tid, uint64_t time)
{
	const struct former_holder *former;
	struct thread *thread;

	if (!tid)
		return NULL;
	hash_find(tasks->threads, &tid, thread);
	if (!thread)
		return new_thread(tasks, tid, NULL);
	if (thread->born <= time || !thread->former_count)
		return thread;
	former = last_at_most(thread->formers, thread->former_count, sizeof(*former), time);
	return (former ?: thread->formers)->thread;
}

static void give_role(struct process *process, uint64_t role)
{
	process->profiler |= role == PP_TARGET_PROFILER;
	process->app = !process->profiler;
}

static bool has_suffix(const char *name, const char *suffixes)
{
	const char *dot = strrchr(name, '.');

	return dot && list_has(suffixes, dot + 1);
}

/* Slices hold units. What lies below a unit, such as a user's own services, belongs to it. */
static char *unit_of(const char *cgroup)
{
	AUTO_FREE char *path = xstrdup(cgroup);
	char *rest = path, *name;

	do
		name = strsep(&rest, "/");
	while (name && (!*name || has_suffix(name, "slice")));
	/* An underscore goes before a name that could be taken for one of the kernel's files. */
	return name && has_suffix(name, "service,scope,socket,mount,swap")
		       ? xstrdup(name + (*name == '_'))
		       : NULL;
}

static void set_cgroup(const struct tasks *tasks, struct process *process, const char *path)
{
	const char *target = tasks->app_cgroup;

	set_text(&process->cgroup, *path ? path : NULL);
	free(process->unit);
	process->unit = unit_of(path);
	if (target && starts_with(path, target) &&
	    (streq(target, "/") || !path[strlen(target)] || path[strlen(target)] == '/'))
		give_role(process, PP_TARGET_APP);
}

static void set_pid(struct tasks *tasks, struct process *process, uint64_t pid)
{
	struct awaited_pid *awaited;
	struct process *replaced;

	process->key = pid;
	process->listed = true;
	HASH_REPLACE(hh, tasks->processes, key, sizeof(pid), process, replaced);
	if (replaced)
		replaced->listed = false;
	hash_find(tasks->awaited, &pid, awaited);
	if (!awaited)
		return;
	give_role(process, awaited->role);
	HASH_DEL(tasks->awaited, awaited);
	free(awaited);
}

static struct process *new_process(struct tasks *tasks, const struct process *parent)
{
	struct process *process = xcalloc(1, sizeof(*process));

	process->serial = ++tasks->process_count;
	if (parent) {
		process->app = parent->app;
		process->kernel = parent->kernel;
		process->cgroup = xstrdup(parent->cgroup);
		process->unit = xstrdup(parent->unit);
	}
	return process;
}

/* NULL if the record does not tell. */
static struct process *process_for(struct tasks *tasks, const struct pp_record *record)
{
	const struct thread *parent = tasks_thread_at(tasks, record->task.parent, record->time);
	bool leader = record->task.flags & PP_TASK_LEADER;
	struct process *process;

	if ((record->task.flags & PP_TASK_BORN) && leader)
		return new_process(tasks, parent ? parent->process : NULL);
	if (parent && parent->process)
		return parent->process;
	if (!record->task.pid)
		return NULL;
	hash_find(tasks->processes, &record->task.pid, process);
	return process && !(leader && process->has_leader) ? process : new_process(tasks, NULL);
}

/* The thread that a description is about: a new one if its number has been used again. */
static struct thread *thread_for(struct tasks *tasks, const struct pp_record *record)
{
	bool born = record->task.flags & PP_TASK_BORN;
	struct thread *thread =
		tasks_thread_at(tasks, record->task.tid, born ? UINT64_MAX : record->time);
	uint64_t start = record->task.start_ns;

	if (thread->process && (born || (thread->start_ns && start > thread->start_ns))) {
		thread = new_thread(tasks, thread->key,
				    tasks_thread_at(tasks, thread->key, UINT64_MAX));
		thread->born = born ? record->time : start;
	}
	thread->start_ns = start ?: thread->start_ns;
	return thread;
}

void tasks_describe(struct tasks *tasks, const struct pp_record *record)
{
	struct process *process;
	struct thread *thread;

	if (!record->task.tid)
		return;
	thread = thread_for(tasks, record);
	thread->leader |= record->task.flags & PP_TASK_LEADER;
	thread->local_tid = record->task.local_tid ?: thread->local_tid;
	if (record->name)
		set_text(&thread->name, record->name);
	if (!thread->process) {
		thread->process = process_for(tasks, record);
		if (!thread->process)
			return;
		thread->process->threads++;
	}

	process = thread->process;
	process->has_leader |= thread->leader;
	if (record->task.pid) {
		process->kernel = record->task.flags & PP_TASK_KERNEL;
		process->inner_pid = record->task.inner_pid;
		if (!process->key)
			set_pid(tasks, process, record->task.pid);
	}
	if (thread->leader && thread->name)
		set_text(&process->name, thread->name);
	else if (!process->name)
		process->name = xstrdup(record->subject ?: thread->name);
	if (record->cgroup)
		set_cgroup(tasks, process, record->cgroup);
}

void tasks_add_target(struct tasks *tasks, const struct pp_record *record)
{
	struct awaited_pid *awaited;
	struct process *process;

	tasks->has_app |= record->target.role == PP_TARGET_APP;
	if (record->cgroup) {
		set_text(&tasks->app_cgroup, record->cgroup);
		return;
	}
	hash_find(tasks->processes, &record->target.pid, process);
	hash_find(tasks->awaited, &record->target.pid, awaited);
	if (process) {
		give_role(process, record->target.role);
	} else if (!awaited) {
		awaited = xcalloc(1, sizeof(*awaited));
		awaited->key = record->target.pid;
		awaited->role = record->target.role;
		hash_add(tasks->awaited, awaited);
	}
}

static void free_thread(struct tasks *tasks, struct thread *thread)
{
	struct process *process = thread->process;

	if (process && !--process->threads) {
		if (process->listed && tasks->processes)
			HASH_DEL(tasks->processes, process);
		free(process->name);
		free(process->cgroup);
		free(process->unit);
		free(process);
	}
	free(thread->formers);
	free(thread->name);
	free(thread);
	tasks->thread_count--;
}

void tasks_forget(struct tasks *tasks,
		  bool (*needed)(const struct thread *thread, bool is_latest, void *context),
		  void *context)
{
	struct thread *latest, *next;

	HASH_ITER(hh, tasks->threads, latest, next) {
		size_t kept = 0;

		for (size_t i = 0; i < latest->former_count; i++) {
			if (needed(latest->formers[i].thread, false, context))
				latest->formers[kept++] = latest->formers[i];
			else
				free_thread(tasks, latest->formers[i].thread);
		}
		latest->former_count = kept;
		if (!kept && !needed(latest, true, context)) {
			HASH_DEL(tasks->threads, latest);
			free_thread(tasks, latest);
		}
	}
}

void tasks_release(struct tasks *tasks)
{
	struct thread *latest = tasks->threads;

	HASH_CLEAR(hh, tasks->processes);
	HASH_CLEAR(hh, tasks->threads);
	while (latest) {
		struct thread *thread = latest;

		latest = latest->hh.next;
		for (size_t i = 0; i < thread->former_count; i++)
			free_thread(tasks, thread->formers[i].thread);
		free_thread(tasks, thread);
	}
	hash_release(tasks->awaited, free);
	free(tasks->app_cgroup);
}

const char *thread_name(const struct thread *thread)
{
	return thread ? thread->name ?: UNKNOWN_NAME : NULL;
}

const char *thread_process_name(const struct thread *thread)
{
	return thread && thread->process && thread->process->name ? thread->process->name
								  : thread_name(thread);
}

const char *thread_cgroup(const struct thread *thread)
{
	return thread && thread->process ? thread->process->cgroup : NULL;
}

const char *thread_unit(const struct thread *thread)
{
	if (thread_in_kernel(thread))
		return "(kernel)";
	return thread && thread->process ? thread->process->unit : NULL;
}

double thread_pid(const struct thread *thread)
{
	uint64_t pid = thread && thread->process ? thread->process->key : 0;

	return pid && !(pid & PP_PID_HIDDEN) ? (double)pid : NAN;
}

double thread_tid(const struct thread *thread)
{
	return thread && thread->local_tid ? (double)thread->local_tid : NAN;
}
