// SPDX-License-Identifier: GPL-2.0-only
/* A table cpufreq driver. A frequency changes power and APERF, not the speed of the guest. */
#include <linux/cpufreq.h>

#include "board.h"

#define TRANSITION_LATENCY_NS 20000

const unsigned int freq_khz[BOARD_FREQS] = { 800000, 1600000, 2400000, 3200000 };

static bool cpufreq = true;
module_param(cpufreq, bool, 0444);
static bool shared_policy;
module_param(shared_policy, bool, 0444);

static struct cpufreq_frequency_table table[BOARD_FREQS + 1];

static int init_policy(struct cpufreq_policy *policy)
{
	policy->freq_table = table;
	policy->cpuinfo.transition_latency = TRANSITION_LATENCY_NS;
	if (shared_policy)
		cpumask_copy(policy->cpus, cpu_possible_mask);
	return 0;
}

static int set_frequency(struct cpufreq_policy *policy, unsigned int index)
{
	unsigned long flags;
	struct board *board = board_lock(&flags);
	unsigned int cpu;

	for_each_cpu(cpu, policy->related_cpus) board->cpus[cpu].freq = index;
	board_unlock(flags);
	return 0;
}

static unsigned int get_frequency(unsigned int cpu)
{
	unsigned long flags;
	unsigned int index = board_lock(&flags)->cpus[cpu].freq;

	board_unlock(flags);
	return freq_khz[index];
}

static struct cpufreq_driver freq_driver = {
	.name = "simboard",
	.init = init_policy,
	.verify = cpufreq_generic_frequency_table_verify,
	.target_index = set_frequency,
	.get = get_frequency,
	.attr = cpufreq_generic_attr,
};

int freq_init(void)
{
	unsigned int i;

	for (i = 0; i < BOARD_FREQS; i++)
		table[i].frequency = freq_khz[i];
	table[BOARD_FREQS].frequency = CPUFREQ_TABLE_END;
	return cpufreq ? cpufreq_register_driver(&freq_driver) : 0;
}
