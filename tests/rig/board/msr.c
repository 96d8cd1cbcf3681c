// SPDX-License-Identifier: GPL-2.0-only
/* Diverts the kernel's cross-CPU register reads to the model, under the stock drivers. */
#include <asm/msr.h>
#include <linux/kprobes.h>
#include <linux/smp.h>

#include "board.h"

struct msr_request {
	u32 msr;
	unsigned int from_cpu;
	u64 value;
	int err;
};

static void read_on_this_cpu(void *data)
{
	struct msr_request *request = data;
	unsigned int cpu = smp_processor_id();
	unsigned long flags;
	struct board *board = board_lock(&flags);

	board->cpus[cpu].reads++;
	board->cpus[cpu].remote_reads += cpu != request->from_cpu;
	request->err = rapl_read(board, cpu, request->msr, &request->value);
	if (request->err == NOT_MODELLED)
		request->err = residency_read(board, cpu, request->msr, &request->value);
	board_unlock(flags);
	if (request->err == NOT_MODELLED)
		request->err = rdmsrl_safe(request->msr, &request->value);
}

/* The model needs no IPI, but the real function wakes its target, and tests look for that. */
static int diverted_rdmsrl(unsigned int cpu, u32 msr, u64 *value)
{
	struct msr_request request = { .msr = msr, .from_cpu = get_cpu() };
	int err = smp_call_function_single(cpu, read_on_this_cpu, &request, true);

	put_cpu();
	*value = request.value;
	return err ?: request.err;
}

static int diverted_rdmsr(unsigned int cpu, u32 msr, u32 *low, u32 *high)
{
	u64 value;
	int err = diverted_rdmsrl(cpu, msr, &value);

	*low = lower_32_bits(value);
	*high = upper_32_bits(value);
	return err;
}

static struct diversion diversions[] = {
	{ .probe.symbol_name = "rdmsr_safe_on_cpu", .replacement = diverted_rdmsr },
	{ .probe.symbol_name = "rdmsrl_safe_on_cpu", .replacement = diverted_rdmsrl },
};

static int jump_to_replacement(struct kprobe *probe, struct pt_regs *regs)
{
	const struct diversion *diversion = container_of(probe, struct diversion, probe);

	instruction_pointer_set(regs, (unsigned long)diversion->replacement);
	return 1;
}

/* Without a post handler, the kernel optimizes the probe and ignores the jump. */
static void prevent_optimization(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

int divert(struct diversion *diversion)
{
	diversion->probe.pre_handler = jump_to_replacement;
	diversion->probe.post_handler = prevent_optimization;
	return register_kprobe(&diversion->probe);
}

int msr_init(void)
{
	unsigned int i;
	int err = 0;

	for (i = 0; i < ARRAY_SIZE(diversions) && !err; i++)
		err = divert(&diversions[i]);
	return err;
}
