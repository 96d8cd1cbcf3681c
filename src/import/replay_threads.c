// SPDX-License-Identifier: GPL-2.0-only
/* Describes threads, from as much as the file tells of them. */
#include "import/replay.h"

#include <fnmatch.h>

/* Traces seldom say which threads are the kernel's, but nearly all that wake have such a name. */
static bool has_kernel_name(const char *name)
{
	static const char *const patterns[] = {
		"kworker/*",	"ksoftirqd/*",	 "migration/*",	  "rcu_*",	    "rcu[bcgo]*/*",
		"irq/*",	"irq_work/*",	 "cpuhp/*",	  "watchdog/*",	    "watchdogd",
		"ktimers/*",	"idle_inject/*", "sugov:*",	  "kthreadd",	    "kswapd[0-9]*",
		"kcompactd*",	"khugepaged",	 "khungtaskd",	  "ksmd",	    "kauditd",
		"kdevtmpfs",	"oom_reaper",	 "jbd2/*",	  "xfsaild/*",	    "f2fs_*",
		"btrfs-clean*", "btrfs-trans*",	 "scsi_eh_*",	  "mmcqd/*",	    "usb-storage",
		"hwrng",	"psimon",	 "napi/*",	  "crtc_commit:*",  "crtc_event:*",
		"card?-crtc*",	"kschedfreq:*",	 "cfinteractive", "dmcrypt_write*",
	};

	for (size_t i = 0; name && i < ARRAY_SIZE(patterns); i++)
		if (*patterns[i] == *name && !fnmatch(patterns[i], name, 0))
			return true;
	return false;
}

/* The kernel keeps the start of a long name, and Android the end. */
static const char *name_of(const struct draft *draft, const struct draft_thread *thread)
{
	const char *name = texts_get(&draft->texts, thread->name);
	const char *whole = texts_get(&draft->texts, thread->process_name);

	return whole && (!name || (strlen(name) == COMM_LENGTH && strstr(whole, name))) ? whole
											: name;
}

static void record_thread(struct replay *replay, uint32_t tid, struct pp_record record)
{
	struct draft *draft = replay->draft;
	struct draft_thread *thread = draft_thread(draft, tid);
	uint32_t leader;

	thread->pid = thread->pid ?: tid | PP_PID_HIDDEN;
	leader = thread->pid & ~PP_PID_HIDDEN;
	record.name = name_of(draft, thread);
	thread->in_kernel |= leader == tid && has_kernel_name(record.name);
	if (thread->in_kernel && leader == tid)
		thread->pid = tid;
	thread->described = true;
	record.kind = PP_RECORD_TASK;
	record.task.tid = record.task.local_tid = tid;
	record.task.pid = thread->pid;
	record.task.flags |= thread->in_kernel ? PP_TASK_KERNEL : 0;
	if (thread->in_profiler)
		replay_emit(replay,
			    (struct pp_record){ PP_RECORD_TARGET, .time = record.time,
						.target = { PP_TARGET_PROFILER, thread->pid } });
	if (leader == tid)
		record.task.flags |= PP_TASK_LEADER;
	else
		record.subject = name_of(draft, draft_thread(draft, leader));
	replay_emit(replay, record);
}

void threads_describe(struct replay *replay, uint32_t tid, uint64_t time)
{
	record_thread(replay, tid, (struct pp_record){ .time = time });
}

static void take_birth(struct replay *replay, const struct event *event, uint64_t time)
{
	struct draft_thread parent, *child;

	threads_see(replay, event->tid, time);
	parent = *draft_thread(replay->draft, event->tid);
	child = draft_thread(replay->draft, event->a);
	child->name = parent.name;
	child->pid = event->b ? parent.pid : event->a;
	child->in_kernel =
		event->tid == KTHREADD_TID && streq(name_of(replay->draft, &parent), "kthreadd");
	record_thread(
		replay, event->a,
		(struct pp_record){ .time = time,
				    .task = { .flags = PP_TASK_BORN, .parent = event->tid } });
}

void threads_take(struct replay *replay, const struct event *event, uint64_t time)
{
	struct draft_thread *thread = draft_thread(replay->draft, event->tid);

	if (event->kind == EVENT_BORN) {
		take_birth(replay, event, time);
	} else if (thread->name != event->a) {
		thread->name = event->a;
		if (thread->described)
			threads_describe(replay, event->tid, time);
	}
}
