// SPDX-License-Identifier: GPL-2.0-only
/* /proc/simboard, the answer key: the model's exact totals at one instant. */
#include <asm/tsc.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "board.h"

#define PJ_PER_UJ 1000000

static const char *const domain_names[DOMAINS] = { "package", "core", "uncore", "dram", "psys" };
static const char *const idle_names[IDLE_STATES] = { "C1", "C3", "C6" };
static const char *const package_names[PACKAGE_STATES] = { "C2", "C3", "C6" };

static void show_package(struct seq_file *out, const struct board *board)
{
	unsigned int i;

	for (i = 0; i < DOMAINS; i++)
		seq_printf(out, "%s.uj %llu\n", domain_names[i],
			   board->meters[i].exact_pj / PJ_PER_UJ);
	for (i = 0; i < PACKAGE_STATES; i++)
		seq_printf(out, "package.achieved.%s.ns %llu\n", package_names[i],
			   package_achieved_ns(board, i));
	seq_printf(out, "package.throttled.ns %llu\n", board->throttled_ns);
}

static void show_cpu(struct seq_file *out, unsigned int n, const struct board_cpu *cpu)
{
	unsigned int i;

	seq_printf(out, "cpu%u.uj %llu\n", n, cpu->meter.exact_pj / PJ_PER_UJ);
	seq_printf(out, "cpu%u.busy.ns %llu\n", n, cpu->state_ns[STATE_BUSY]);
	seq_printf(out, "cpu%u.offline.ns %llu\n", n, cpu->state_ns[STATE_OFFLINE]);
	for (i = 0; i < IDLE_STATES; i++) {
		const char *name = idle_names[i];

		seq_printf(out, "cpu%u.idle.%s.ns %llu\n", n, name, cpu->state_ns[i]);
		seq_printf(out, "cpu%u.idle.%s.entries %llu\n", n, name, cpu->entries[i]);
		seq_printf(out, "cpu%u.achieved.%s.ns %llu\n", n, name, core_achieved_ns(cpu, i));
	}
	for (i = 0; i < BOARD_FREQS; i++) {
		seq_printf(out, "cpu%u.freq.%u.ns %llu\n", n, freq_khz[i], cpu->freq_ns[i]);
		seq_printf(out, "cpu%u.freq.%u.busy.ns %llu\n", n, freq_khz[i],
			   cpu->busy_freq_ns[i]);
	}
	seq_printf(out, "cpu%u.aperf %llu\n", n, aperf_cycles(cpu));
	seq_printf(out, "cpu%u.mperf %llu\n", n, tsc_ticks(cpu->state_ns[STATE_BUSY]));
	seq_printf(out, "cpu%u.reads %llu\n", n, cpu->reads);
	seq_printf(out, "cpu%u.remote_reads %llu\n", n, cpu->remote_reads);
}

static void show_task(struct seq_file *out, const struct chosen_task *task)
{
	seq_printf(out, "task.%s.busy.ns %llu\n", task->prefix, task->busy_ns);
	seq_printf(out, "task.%s.uj %llu\n", task->prefix, task->added_pj / PJ_PER_UJ);
}

static int show_key(struct seq_file *out, void *unused)
{
	struct board *copy = kmalloc(sizeof(*copy), GFP_KERNEL);
	unsigned long flags;
	unsigned int i;

	if (!copy)
		return -ENOMEM;
	*copy = *board_lock(&flags);
	board_unlock(flags);

	seq_printf(out, "time.ns %llu\n", copy->now_ns);
	seq_printf(out, "tsc.khz %u\n", tsc_khz);
	show_package(out, copy);
	for (i = 0; i < nr_cpu_ids; i++)
		show_cpu(out, i, &copy->cpus[i]);
	for (i = 0; i < copy->task_count; i++)
		show_task(out, &copy->tasks[i]);
	kfree(copy);
	return 0;
}

int answer_key_init(void)
{
	return proc_create_single("simboard", 0444, NULL, show_key) ? 0 : -ENOMEM;
}
