// SPDX-License-Identifier: GPL-2.0-only
/* Diverts the apwr driver's register reads to the model, for as long as that module is loaded. */
#include <asm/msr.h>
#include <linux/module.h>

#include "board.h"

/* In the order of the driver's ABI. */
static const u32 registers[] = { MSR_IA32_MPERF, MSR_IA32_APERF, MSR_CORE_C3_RESIDENCY,
				 MSR_CORE_C6_RESIDENCY, MSR_CORE_C7_RESIDENCY };

static struct diversion diversion;

static u32 read_registers(u32 wanted, u64 *values)
{
	unsigned int cpu = smp_processor_id(), i;
	unsigned long flags;
	struct board *board = board_lock(&flags);
	u32 valid = 0;

	for (i = 0; i < ARRAY_SIZE(registers); i++)
		if ((wanted & BIT(i)) && !residency_read(board, cpu, registers[i], &values[i]))
			valid |= BIT(i);
	board->cpus[cpu].reads += hweight32(wanted);
	board_unlock(flags);
	return valid;
}

static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;

	if (strcmp(module->name, "apwr") != 0)
		return NOTIFY_DONE;
	if (state == MODULE_STATE_COMING) {
		diversion = (struct diversion){ .probe.symbol_name = "apwr:apwr_read_registers",
						.replacement = read_registers };
		return notifier_from_errno(divert(&diversion));
	}
	if (state == MODULE_STATE_GOING && diversion.replacement) {
		unregister_kprobe(&diversion.probe);
		diversion.replacement = NULL;
	}
	return NOTIFY_OK;
}

int apwr_diversion_init(void)
{
	/* Ahead of the kernel's own notifier, which kills the probes of a module that goes. */
	static struct notifier_block notifier = { .notifier_call = on_module, .priority = 1 };

	return register_module_notifier(&notifier);
}
