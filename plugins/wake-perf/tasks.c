// SPDX-License-Identifier: GPL-2.0-only
#include "tasks.h"

#include "sdk/sysfs.h"
#include "sdk/trace.h"

#include <linux/sched.h>

#define PID_MAX_LIMIT (4 * 1024 * 1024)
#define PF_KTHREAD 0x00200000
/* In /proc/PID/stat, counted from the one after the name. */
#define STAT_FLAGS_FIELD 6

enum knowledge {
	UNSEEN,
	NEW_THREAD, /* of a process that is described, so /proc has nothing to add */
	DESCRIBED,
};

void tasks_init(struct tasks *tasks, struct pp_host *host)
{
	tasks->host = host;
	tasks->knowledge = xcalloc(PID_MAX_LIMIT, 1);
}

void tasks_release(struct tasks *tasks)
{
	free(tasks->knowledge);
}

static uint8_t *knowledge_of(struct tasks *tasks, uint32_t tid)
{
	return &tasks->knowledge[tid % PID_MAX_LIMIT];
}

static bool is_kernel_thread(int pid)
{
	AUTO_FREE char *stat = pp_read_text("/proc/%d/task/%d/stat", pid, pid);
	const char *field = stat ? strrchr(stat, ')') : NULL;

	for (int i = 0; field && i <= STAT_FLAGS_FIELD; i++)
		field = strchr(field + 1, ' ');
	return field && (strtoul(field, NULL, 10) & PF_KTHREAD);
}

static char *name_in_proc(int pid, int tid, bool is_kernel)
{
	char *name = pp_read_text("/proc/%d/task/%d/comm", pid, tid);

	/* /proc adds a worker's current queue, which the tracepoints leave out. */
	if (is_kernel && starts_with(name, "kworker/") && !starts_with(name, "kworker/R-"))
		name[strcspn(name, "-+")] = '\0';
	return name;
}

void tasks_see_running(struct tasks *tasks, const struct pp_hit *hit, const char *name)
{
	struct pp_record record = { .kind = PP_RECORD_TASK, .time = hit->time, .name = name };
	AUTO_FREE char *own_name = NULL, *process_name = NULL, *cgroup = NULL;
	uint8_t *knowledge = knowledge_of(tasks, hit->tid);
	bool is_kernel;

	if (!hit->tid || *knowledge == DESCRIBED || hit->local_pid < 0 || hit->local_tid < 0)
		return;
	record.task.tid = hit->tid;
	record.task.local_tid = hit->local_tid;
	/* Outside our pid namespace, perf does not tell which threads belong together. */
	record.task.pid = hit->local_pid ? (uint32_t)hit->local_pid : hit->tid | PP_PID_HIDDEN;
	record.task.flags = hit->local_pid == hit->local_tid ? PP_TASK_LEADER : 0;
	if (hit->local_pid && *knowledge != NEW_THREAD) {
		is_kernel = is_kernel_thread(hit->local_pid);
		record.task.flags |= is_kernel ? PP_TASK_KERNEL : 0;
		record.cgroup = cgroup = pp_cgroup_of(hit->local_pid);
		if (!name)
			record.name = own_name =
				name_in_proc(hit->local_pid, hit->local_tid, is_kernel);
		if (hit->local_pid != hit->local_tid)
			record.subject = process_name =
				name_in_proc(hit->local_pid, hit->local_pid, false);
	}
	/* Without a name, try again: the next switch brings one. */
	if (!record.name && *knowledge != NEW_THREAD)
		return;
	*knowledge = DESCRIBED;
	tasks->host->emit(tasks->host, &record);
}

void tasks_born(struct tasks *tasks, const struct pp_hit *hit, uint32_t tid, bool is_thread)
{
	struct pp_record record = {
		.kind = PP_RECORD_TASK,
		.time = hit->time,
		.task = { .tid = tid,
			  .parent = hit->tid,
			  .flags = PP_TASK_BORN | (is_thread ? 0 : PP_TASK_LEADER) },
		.name = hit->text[1],
		/* Unknown rather than its parent's, unless it lives to be looked up. */
		.cgroup = hit->number[2] & CLONE_INTO_CGROUP ? "" : NULL,
	};

	*knowledge_of(tasks, tid) = is_thread ? NEW_THREAD : UNSEEN;
	tasks->host->emit(tasks->host, &record);
}

void tasks_changed(struct tasks *tasks, uint64_t time, uint32_t tid, const char *name,
		   const char *cgroup)
{
	struct pp_record record = { .kind = PP_RECORD_TASK,
				    .time = time,
				    .task.tid = tid,
				    .name = name,
				    .cgroup = cgroup };

	tasks->host->emit(tasks->host, &record);
}
