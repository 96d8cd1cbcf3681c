// SPDX-License-Identifier: GPL-2.0-only
/* Follows what each CPU runs, so that tasks chosen by name draw extra power. */
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/sysfs.h>
#include <linux/tracepoint.h>

#include "board.h"

static struct chosen_task *find_by_comm(struct board *board, const char *comm)
{
	unsigned int i;

	for (i = 0; i < board->task_count; i++)
		if (str_has_prefix(comm, board->tasks[i].prefix))
			return &board->tasks[i];
	return NULL;
}

static void set_comm(struct board *board, struct board_cpu *cpu, const char *comm)
{
	strscpy(cpu->comm, comm, sizeof(cpu->comm));
	cpu->chosen = find_by_comm(board, cpu->comm);
}

static void on_sched_switch(void *unused, bool preempt, struct task_struct *prev,
			    struct task_struct *next, unsigned int prev_state)
{
	unsigned long flags;
	struct board *board = board_lock(&flags);
	struct board_cpu *cpu = &board->cpus[smp_processor_id()];

	cpu->running = next;
	set_comm(board, cpu, is_idle_task(next) ? "" : next->comm);
	board_unlock(flags);
}

/* exec and prctl change a task's name without a switch. */
static void on_task_rename(void *unused, struct task_struct *task, const char *comm)
{
	unsigned long flags;
	struct board *board = board_lock(&flags);
	unsigned int i;

	for (i = 0; i < nr_cpu_ids; i++)
		if (board->cpus[i].running == task)
			set_comm(board, &board->cpus[i], comm);
	board_unlock(flags);
}

/* Parses "prefix:milliwatts,...". Returns the number of tasks, or -EINVAL. */
static int parse_tasks(char *list, struct chosen_task *tasks)
{
	int count = 0;

	while (list && *list) {
		char *item = strsep(&list, ",");
		char *colon = strrchr(item, ':');

		if (count == BOARD_MAX_TASKS || !colon)
			return -EINVAL;
		*colon = '\0';
		if (strscpy(tasks[count].prefix, item, TASK_COMM_LEN) <= 0 ||
		    kstrtouint(colon + 1, 10, &tasks[count].extra_mw))
			return -EINVAL;
		count++;
	}
	return count;
}

static void keep_totals(const struct board *board, struct chosen_task *task)
{
	unsigned int i;

	for (i = 0; i < board->task_count; i++) {
		if (!strcmp(task->prefix, board->tasks[i].prefix)) {
			task->busy_ns = board->tasks[i].busy_ns;
			task->added_pj = board->tasks[i].added_pj;
		}
	}
}

static void replace_tasks(struct chosen_task *tasks, unsigned int count)
{
	unsigned long flags;
	struct board *board = board_lock(&flags);
	unsigned int i;

	for (i = 0; i < count; i++)
		keep_totals(board, &tasks[i]);
	memcpy(board->tasks, tasks, count * sizeof(*tasks));
	board->task_count = count;
	for (i = 0; i < BOARD_MAX_CPUS; i++)
		board->cpus[i].chosen = find_by_comm(board, board->cpus[i].comm);
	board_unlock(flags);
}

static int param_set_tasks(const char *text, const struct kernel_param *param)
{
	struct chosen_task tasks[BOARD_MAX_TASKS] = {};
	char *list = kstrdup(text, GFP_KERNEL);
	int count;

	if (!list)
		return -ENOMEM;
	count = parse_tasks(strim(list), tasks);
	kfree(list);
	if (count < 0)
		return count;
	replace_tasks(tasks, count);
	return 0;
}

static int param_get_tasks(char *page, const struct kernel_param *param)
{
	unsigned long flags;
	const struct board *board = board_lock(&flags);
	unsigned int i;
	int length = 0;

	for (i = 0; i < board->task_count; i++)
		length += sysfs_emit_at(page, length, "%s%s:%u", i ? "," : "",
					board->tasks[i].prefix, board->tasks[i].extra_mw);
	board_unlock(flags);
	return length + sysfs_emit_at(page, length, "\n");
}

static const struct kernel_param_ops tasks_ops = { .set = param_set_tasks, .get = param_get_tasks };
module_param_cb(tasks, &tasks_ops, NULL, 0644);

struct hook {
	const char *name;
	void *probe;
	int err;
};

static void attach_if_named(struct tracepoint *tracepoint, void *data)
{
	struct hook *hook = data;

	if (!strcmp(tracepoint->name, hook->name))
		hook->err = tracepoint_probe_register(tracepoint, hook->probe, NULL);
}

/* These tracepoints are not exported, so they have to be found by name. */
static int attach(const char *name, void *probe)
{
	struct hook hook = { name, probe, -ENOENT };

	for_each_kernel_tracepoint(attach_if_named, &hook);
	return hook.err;
}

int tasks_init(void)
{
	return attach("sched_switch", on_sched_switch) ?: attach("task_rename", on_task_rename);
}
