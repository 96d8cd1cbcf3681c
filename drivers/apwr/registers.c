// SPDX-License-Identifier: GPL-2.0-only
/* Each CPU reads its own cycle and residency counters, at moments when it is awake anyway. */
#include "apwr.h"

#include <linux/percpu.h>

/* A register costs some hundred cycles, and no reader looks more often than this. */
#define PUBLISH_PERIOD_NS NSEC_PER_MSEC

static const u32 addresses[APWR_REGISTERS] = { 0xe7, 0xe8, 0x3fc, 0x3fd, 0x3fe };

struct baseline {
	u64 published;
	u64 values[APWR_REGISTERS]; /* at the last wake-up */
	u32 valid;
};

static DEFINE_PER_CPU(struct baseline, baselines);

/* Returns a bit for each that could be read. The only access, so a simulator can divert it. */
noinline u32 apwr_read_registers(u32 wanted, u64 *values)
{
	u32 valid = 0;

	for (int i = 0; i < APWR_REGISTERS; i++)
		if ((wanted & BIT(i)) && compat_read_msr(addresses[i], &values[i]))
			valid |= BIT(i);
	return valid;
}

/* Found by reading, not by CPUID. A hypervisor that lacks them may give zeros instead of faults. */
u32 apwr_registers_present(void)
{
	u64 values[APWR_REGISTERS] = { 0 };
	u32 valid, moved = 0;

	preempt_disable();
	valid = apwr_read_registers(APWR_CYCLE_REGISTERS | APWR_STATE_REGISTERS, values);
	preempt_enable();
	for (int i = 0; i < APWR_REGISTERS; i++)
		if ((valid & BIT(i)) && values[i])
			moved |= BIT(i);
	if ((moved & APWR_CYCLE_REGISTERS) != APWR_CYCLE_REGISTERS)
		valid &= ~APWR_CYCLE_REGISTERS;
	if (!(moved & APWR_STATE_REGISTERS))
		valid &= ~APWR_STATE_REGISTERS;
	return valid;
}

static void publish(u64 now, u32 valid, const u64 *values)
{
	struct apwr_readings *readings = &apwr.readings[smp_processor_id()];

	WRITE_ONCE(readings->sequence, readings->sequence + 1);
	smp_wmb();
	readings->time = now;
	readings->valid = valid;
	memcpy(readings->values, values, sizeof(readings->values));
	smp_store_release(&readings->sequence, readings->sequence + 1);
	this_cpu_ptr(&baselines)->published = now;
}

void apwr_registers_publish(u64 now)
{
	u64 values[APWR_REGISTERS] = { 0 };

	publish(now, apwr_read_registers(apwr.registers, values), values);
}

static bool is_due(u64 now)
{
	return now - this_cpu_ptr(&baselines)->published >= PUBLISH_PERIOD_NS;
}

void apwr_registers_on_tick(u64 now)
{
	if (is_due(now))
		apwr_registers_publish(now);
}

void apwr_registers_prime(void)
{
	struct baseline *baseline = this_cpu_ptr(&baselines);

	baseline->valid = apwr_read_registers(apwr.registers, baseline->values);
}

void apwr_registers_forget(void)
{
	int cpu;

	for_each_possible_cpu(cpu) per_cpu(baselines, cpu).valid = 0;
}

/* A residency counter stands still while the CPU is awake, so one read a sleep is enough. */
bool apwr_registers_on_wake(u64 now, u64 ticks[PP_DEEP_STATES])
{
	struct baseline *baseline = this_cpu_ptr(&baselines);
	u32 wanted = apwr.registers & (is_due(now) ? ~0U : APWR_STATE_REGISTERS), valid;
	u64 values[APWR_REGISTERS] = { 0 }, any = 0;

	if (!wanted)
		return false;
	valid = apwr_read_registers(wanted, values);
	if (wanted == apwr.registers)
		publish(now, valid, values);
	for (int i = APWR_FIRST_STATE; i < APWR_REGISTERS; i++) {
		/* Firmware may reset it in a suspend. */
		bool counted =
			(valid & baseline->valid & BIT(i)) && values[i] >= baseline->values[i];

		any |= ticks[i - APWR_FIRST_STATE] = counted ? values[i] - baseline->values[i] : 0;
		baseline->values[i] = values[i];
	}
	baseline->valid = valid;
	return any;
}
