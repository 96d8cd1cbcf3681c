// SPDX-License-Identifier: GPL-2.0-only
/* Tells the reader who each thread is: once, and again when its name or cgroup changes. */
#include "apwr.h"

#include <linux/kfifo.h>
#include <linux/pid_namespace.h>
#include <linux/vmalloc.h>

static struct kfifo queue;
static void *queue_memory;
static DEFINE_RAW_SPINLOCK(queue_lock);
static struct pid_namespace *reader_namespace;

int apwr_tasks_open(void)
{
	reader_namespace = get_pid_ns(task_active_pid_ns(current));
	apwr.described = vzalloc(BITS_TO_LONGS(PID_MAX_LIMIT) * sizeof(long));
	queue_memory = vmalloc(MESSAGE_RING_BYTES);
	if (!apwr.described || !queue_memory)
		return -ENOMEM;
	return kfifo_init(&queue, queue_memory, MESSAGE_RING_BYTES);
}

void apwr_tasks_close(void)
{
	if (reader_namespace)
		put_pid_ns(reader_namespace);
	vfree(apwr.described);
	vfree(queue_memory);
	reader_namespace = NULL;
	queue_memory = NULL;
}

/* Gives all that is waiting, so that no message is ever split. */
ssize_t apwr_tasks_read(char __user *buffer, size_t size)
{
	unsigned int waiting, copied;
	unsigned long flags;

	if (size < MESSAGE_RING_BYTES)
		return -EINVAL;
	raw_spin_lock_irqsave(&queue_lock, flags);
	waiting = kfifo_len(&queue);
	raw_spin_unlock_irqrestore(&queue_lock, flags);
	return kfifo_to_user(&queue, buffer, waiting, &copied) ?: (ssize_t)copied;
}

enum delivery {
	RETRIED, /* without room, the thread is described when it is next seen */
	ONCE,
	URGENT,
};

/* With the lock held. */
static bool enqueue(const void *message, unsigned int size, enum delivery delivery)
{
	const unsigned int watermark = MESSAGE_RING_BYTES / 4;
	unsigned int before = kfifo_len(&queue);

	if (kfifo_avail(&queue) < size) {
		apwr.status->lost_messages += delivery != RETRIED;
		return false;
	}
	kfifo_in(&queue, message, size);
	if (delivery == URGENT || before + size > watermark)
		apwr_call_reader();
	return true;
}

static void send(const struct task_message *message, enum delivery delivery)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&queue_lock, flags);
	__assign_bit(message->tid, apwr.described, enqueue(message, sizeof(*message), delivery));
	raw_spin_unlock_irqrestore(&queue_lock, flags);
}

/* A thread that has been reaped has no numbers, and its leader may be gone. */
static void fill_numbers(struct task_message *message, struct task_struct *task)
{
	struct task_struct *leader = pid_alive(task) ? task->group_leader : task;
	struct pid *process = task_pid(leader);

	message->local_tid = pid_nr_ns(task_pid(task), reader_namespace);
	message->pid = pid_nr_ns(process, reader_namespace) ?: task->tgid | PP_PID_HIDDEN;
	message->inner_pid = process ? process->numbers[process->level].nr : 0;
	memcpy(message->process_name, leader->comm, TASK_NAME_SIZE - 1);
}

static struct task_message description_of(struct task_struct *task)
{
	struct task_message message = {
		.time = ktime_get_mono_fast_ns(),
		.start_ns = task->start_time,
		.tid = task->pid,
		.flags = (task->pid == task->tgid ? PP_TASK_LEADER : 0) |
			 (task->flags & PF_KTHREAD ? PP_TASK_KERNEL : 0),
		.cgroup = CGROUP_LOOK_UP,
	};

	memcpy(message.name, task->comm, TASK_NAME_SIZE - 1);
	rcu_read_lock();
	fill_numbers(&message, task);
	rcu_read_unlock();
	return message;
}

void apwr_task_describe(struct task_struct *task)
{
	struct task_message message = description_of(task);

	send(&message, RETRIED);
}

void apwr_task_born(struct task_struct *task)
{
	struct task_message message;
	bool moved = !compat_same_cgroup(task, current);

	apwr_task_introduce(current);
	message = description_of(task);
	message.flags |= PP_TASK_BORN;
	message.parent = current->pid;
	message.cgroup = moved ? CGROUP_LOOK_UP : CGROUP_UNCHANGED;
	/* Born into another cgroup: the reader must look it up while the process lives. */
	send(&message, moved ? URGENT : ONCE);
}

void apwr_task_renamed(struct task_struct *task, const char *name)
{
	struct task_message message = description_of(task);

	memset(message.name, 0, TASK_NAME_SIZE);
	memcpy(message.name, name, strnlen(name, TASK_NAME_SIZE - 1));
	if (test_bit(task->pid, apwr.described))
		message.cgroup = CGROUP_UNCHANGED;
	send(&message, ONCE);
}

void apwr_task_moved(struct task_struct *task, const char *cgroup)
{
	/* Too large for a stack; the lock guards it. */
	static struct cgroup_message message;
	unsigned long flags;

	raw_spin_lock_irqsave(&queue_lock, flags);
	memset(&message, 0, sizeof(message));
	message.task.time = ktime_get_mono_fast_ns();
	message.task.tid = task->pid;
	message.task.cgroup = CGROUP_FOLLOWS;
	memcpy(message.path, cgroup, strnlen(cgroup, sizeof(message.path) - 1));
	enqueue(&message, sizeof(message), ONCE);
	raw_spin_unlock_irqrestore(&queue_lock, flags);
}
