// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's events, in bundles by CPU, and the threads that they name. */
#include "export/perfetto.h"
#include "report/text.h"

#define BUNDLE_BYTES 16384
/* A result has neither a thread's priority nor, unless it exited, why it left the CPU. */
#define USUAL_PRIORITY 120
#define STATE_SLEEPING 1
#define STATE_DEAD 16
/* Above any pid: for what has no number in the collector's namespace. */
#define HIDDEN_IDS (1U << 30)

static uint32_t hidden_id(uint64_t kernel_number)
{
	return HIDDEN_IDS | (kernel_number & (HIDDEN_IDS - 1));
}

uint32_t task_id(const struct thread *thread)
{
	if (!thread)
		return 0;
	if (!thread->local_tid && thread->process && (thread->process->key & PP_PID_HIDDEN))
		return hidden_id(thread->key);
	return thread->local_tid ?: thread->key;
}

void bundle_write(struct trace *trace, struct bundle *bundle)
{
	if (bundle->events.size && bundle->cpu < FTRACE_CPUS) {
		struct message *packet = packet_open(trace, PERFETTO_PACKET_FTRACE_EVENTS, 0);

		put_number(packet, PERFETTO_BUNDLE_CPU, bundle->cpu);
		put_encoded(packet, bundle->events.bytes, bundle->events.size);
		packet_close(trace);
	}
	bundle->events.size = 0;
}

static struct message *ftrace_open(struct trace *trace, struct bundle *bundle, unsigned int kind,
				   uint64_t time, uint32_t tid)
{
	struct message *events = &bundle->events;

	if (events->size >= BUNDLE_BYTES)
		bundle_write(trace, bundle);
	bundle->event_start = open_nested(events, PERFETTO_BUNDLE_EVENT);
	put_number(events, PERFETTO_EVENT_TIMESTAMP, time + trace->to_boottime);
	put_number(events, PERFETTO_EVENT_PID, tid);
	bundle->fields_start = open_nested(events, kind);
	return events;
}

static void ftrace_close(struct bundle *bundle)
{
	close_nested(&bundle->events, bundle->fields_start);
	close_nested(&bundle->events, bundle->event_start);
}

void bundle_add_power(struct trace *trace, struct bundle *bundle, unsigned int kind, uint64_t time,
		      uint32_t state)
{
	struct message *event;

	if (kind == PERFETTO_EVENT_CPU_IDLE && !trace->has_sleeps)
		return;
	event = ftrace_open(trace, bundle, kind, time, 0);
	put_number(event, PERFETTO_POWER_STATE, state);
	put_number(event, PERFETTO_POWER_CPU_ID, bundle->cpu);
	ftrace_close(bundle);
}

/* Every event has a task's name, number and priority in neighbouring fields. */
static void put_task(struct message *event, unsigned int name_field, struct task task)
{
	if (task.name)
		put_bytes(event, name_field, task.name->bytes, task.name->size);
	else
		put_bytes(event, name_field, "swapper", strlen("swapper"));
	put_number(event, name_field + 1, task.tid);
	put_number(event, name_field + 2, USUAL_PRIORITY);
}

void bundle_add_switch(struct trace *trace, struct bundle *bundle, uint64_t time,
		       struct task previous, struct task next)
{
	struct message *event =
		ftrace_open(trace, bundle, PERFETTO_EVENT_SCHED_SWITCH, time, previous.tid);

	put_task(event, PERFETTO_SWITCH_PREV_COMM, previous);
	put_number(event, PERFETTO_SWITCH_PREV_STATE,
		   previous.exits  ? STATE_DEAD
		   : previous.name ? STATE_SLEEPING
				   : 0);
	put_task(event, PERFETTO_SWITCH_NEXT_COMM, next);
	ftrace_close(bundle);
}

/* Not sched_waking, from which Perfetto would take a waker and a latency that are not known. */
void bundle_add_wakeup(struct trace *trace, struct bundle *bundle, uint64_t time, struct task task)
{
	struct message *event = ftrace_open(trace, bundle, PERFETTO_EVENT_SCHED_WAKEUP, time, 0);

	put_task(event, PERFETTO_WAKE_COMM, task);
	put_number(event, PERFETTO_WAKE_SUCCESS, 1);
	put_number(event, PERFETTO_WAKE_TARGET_CPU, bundle->cpu);
	ftrace_close(bundle);
}

static void describe(struct trace *trace, const struct thread *thread, uint64_t time)
{
	uint64_t pid = thread->process ? thread->process->key : 0;
	struct message *tree = packet_open(trace, PERFETTO_PACKET_PROCESS_TREE, time);
	size_t start = open_nested(tree, PERFETTO_TREE_PROCESSES);

	pid = pid & PP_PID_HIDDEN ? hidden_id(pid) : pid ?: task_id(thread);
	put_number(tree, PERFETTO_PROCESS_PID, pid);
	put_text(tree, PERFETTO_PROCESS_CMDLINE, thread_process_name(thread));
	/* Perfetto ends a name at its first space, unless the command line has a second word. */
	if (strchr(thread_process_name(thread), ' '))
		put_text(tree, PERFETTO_PROCESS_CMDLINE, "");
	if (thread_in_kernel(thread))
		put_number(tree, PERFETTO_PROCESS_IS_KTHREAD, 1);
	close_nested(tree, start);
	start = open_nested(tree, PERFETTO_TREE_THREADS);
	put_number(tree, PERFETTO_THREAD_TID, task_id(thread));
	put_text(tree, PERFETTO_THREAD_NAME, thread_name(thread));
	put_number(tree, PERFETTO_THREAD_TGID, pid);
	close_nested(tree, start);
	packet_close(trace);
}

/* Without this, Perfetto takes all threads of one number for the last of them. */
static void free_number(struct trace *trace, struct task task, unsigned int cpu, uint64_t time)
{
	struct bundle bundle = { .cpu = cpu };

	put_task(ftrace_open(trace, &bundle, PERFETTO_EVENT_SCHED_PROCESS_FREE, time, 0),
		 PERFETTO_FREE_COMM, (struct task){ &(struct message){ 0 }, .tid = task.tid });
	ftrace_close(&bundle);
	bundle_write(trace, &bundle);
	free(bundle.events.bytes);
}

struct task task_of(struct trace *trace, const struct thread *thread, unsigned int cpu,
		    uint64_t time)
{
	struct message *name = encoded_for(trace, thread);

	struct task task = { name, task_id(thread), false };
	bool is_reused;

	if (!thread || name->bytes)
		return task;
	name->bytes = (uint8_t *)text_printable(thread_name(thread), 0);
	name->size = name->room = strlen((const char *)name->bytes);
	is_reused = tally_at(&trace->task_ids, tally_key(TALLY_RUN, 0, task.tid, NULL))->count++;
	/* Another CPU may yet tell of an earlier run, so its birth is the safer time. */
	if (thread->born > trace->job->begin) {
		time = MIN(thread->born, time);
		is_reused = true;
	}
	if (is_reused)
		free_number(trace, task, cpu, time - 1);
	describe(trace, thread, time);
	return task;
}
