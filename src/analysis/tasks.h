/* SPDX-License-Identifier: GPL-2.0-only */
/* Who a thread number stood for at a given time, and whether that was the app. */
#ifndef ANALYSIS_TASKS_H
#define ANALYSIS_TASKS_H

#include "sdk/hash.h"

#include <powerprof/record.h>

struct process {
	uint64_t key;	 /* the pid, 0 until it is known */
	uint64_t serial; /* tells apart processes that had the same pid */
	uint64_t inner_pid;
	char *name;
	char *cgroup, *unit;
	unsigned int threads;
	bool has_leader, listed;
	bool kernel, app, profiler;
	UT_hash_handle hh;
};

struct thread {
	uint64_t key; /* the kernel's number */
	uint64_t born, start_ns;
	uint64_t local_tid;
	char *name;
	struct process *process; /* NULL until it is described */
	/* Only in the latest holder of a number: the others, the oldest first. */
	struct former_holder *formers;
	size_t former_count;
	bool leader, exited;
	UT_hash_handle hh;
};

struct tasks {
	struct thread *threads; /* the latest holder of each number */
	struct process *processes;
	struct awaited_pid *awaited;
	char *app_cgroup;
	uint64_t process_count;
	size_t thread_count;
	bool has_app;
};

void tasks_describe(struct tasks *tasks, const struct pp_record *record);
void tasks_add_target(struct tasks *tasks, const struct pp_record *record);
/* Never NULL, unless "tid" is 0: a thread that was not described yet has no name or process. */
struct thread *tasks_thread_at(struct tasks *tasks, uint64_t tid, uint64_t time);
/* Frees the threads that are not "needed", and the processes that this leaves empty. */
void tasks_forget(struct tasks *tasks,
		  bool (*needed)(const struct thread *thread, bool is_latest, void *context),
		  void *context);
void tasks_release(struct tasks *tasks);

/* These accept NULL, and give NULL or NAN for what is not known. */
const char *thread_name(const struct thread *thread);
const char *thread_process_name(const struct thread *thread);
const char *thread_cgroup(const struct thread *thread);
/* The systemd unit, as ps(1) names it, or "(kernel)". */
const char *thread_unit(const struct thread *thread);
double thread_pid(const struct thread *thread);
double thread_tid(const struct thread *thread);

static inline bool thread_in_app(const struct thread *thread)
{
	return thread && thread->process && thread->process->app;
}

static inline bool thread_in_profiler(const struct thread *thread)
{
	return thread && thread->process && thread->process->profiler;
}

static inline bool thread_in_kernel(const struct thread *thread)
{
	return thread && thread->process && thread->process->kernel;
}

#endif
