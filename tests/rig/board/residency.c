// SPDX-License-Identifier: GPL-2.0-only
/* Cycle and residency registers. The "hardware" grants less depth than the kernel asks for. */
#include <asm/msr.h>
#include <asm/tsc.h>
#include <linux/math64.h>
#include <linux/time64.h>

#include "board.h"

#define BUS_KHZ 100000
#define PACKAGE_LIMIT_C6 3

/* The percentage of the time in a requested state that is spent in each achieved state. */
static const u8 core_percent[IDLE_STATES][IDLE_STATES] = {
	[STATE_C1] = { [STATE_C1] = 100 },
	[STATE_C3] = { [STATE_C1] = 10, [STATE_C3] = 90 },
	[STATE_C6] = { [STATE_C1] = 5, [STATE_C3] = 15, [STATE_C6] = 80 },
};

static const u8 package_percent[IDLE_STATES][PACKAGE_STATES] = {
	[STATE_C3] = { [PACKAGE_C2] = 30, [PACKAGE_C3] = 50 },
	[STATE_C6] = { [PACKAGE_C2] = 10, [PACKAGE_C3] = 20, [PACKAGE_C6] = 60 },
};

static u64 cycles(u64 ns, unsigned int khz)
{
	return mul_u64_u64_div_u64(ns, khz, NSEC_PER_MSEC);
}

u64 tsc_ticks(u64 ns)
{
	return cycles(ns, tsc_khz);
}

u64 aperf_cycles(const struct board_cpu *cpu)
{
	u64 sum = 0;
	unsigned int i;

	for (i = 0; i < BOARD_FREQS; i++)
		sum += cycles(cpu->busy_freq_ns[i], freq_khz[i]);
	return sum;
}

u64 core_achieved_ns(const struct board_cpu *cpu, enum cpu_state state)
{
	unsigned int requested;
	u64 sum = 0;

	for (requested = 0; requested < IDLE_STATES; requested++)
		sum += cpu->state_ns[requested] * core_percent[requested][state];
	return sum / 100;
}

u64 package_achieved_ns(const struct board *board, enum package_state state)
{
	unsigned int requested;
	u64 sum = 0;

	for (requested = 0; requested < IDLE_STATES; requested++)
		sum += board->all_idle_ns[requested] * package_percent[requested][state];
	return sum / 100;
}

static int read_intel(const struct board *board, const struct board_cpu *cpu, u32 msr, u64 *value)
{
	switch (msr) {
	case MSR_CORE_C3_RESIDENCY:
		*value = tsc_ticks(core_achieved_ns(cpu, STATE_C3));
		return 0;
	case MSR_CORE_C6_RESIDENCY:
		*value = tsc_ticks(core_achieved_ns(cpu, STATE_C6));
		return 0;
	case MSR_PKG_C2_RESIDENCY:
		*value = tsc_ticks(package_achieved_ns(board, PACKAGE_C2));
		return 0;
	case MSR_PKG_C3_RESIDENCY:
		*value = tsc_ticks(package_achieved_ns(board, PACKAGE_C3));
		return 0;
	case MSR_PKG_C6_RESIDENCY:
		*value = tsc_ticks(package_achieved_ns(board, PACKAGE_C6));
		return 0;
	case MSR_CORE_C7_RESIDENCY: /* never reached, but turbostat stops if it cannot read them */
	case MSR_PKG_C7_RESIDENCY:
		*value = 0;
		return 0;
	case MSR_PKG_CST_CONFIG_CONTROL:
		*value = PACKAGE_LIMIT_C6;
		return 0;
	case MSR_PLATFORM_INFO:
		*value = DIV_ROUND_CLOSEST(tsc_khz, BUS_KHZ) << 8;
		return 0;
	case MSR_CORE_C1_RES:
	case MSR_KNL_CORE_C6_RESIDENCY:
	case MSR_MODULE_C6_RES_MS:
	case MSR_PKG_C8_RESIDENCY:
	case MSR_PKG_C9_RESIDENCY:
	case MSR_PKG_C10_RESIDENCY:
		return -EIO;
	}
	return NOT_MODELLED;
}

int residency_read(const struct board *board, unsigned int cpu, u32 msr, u64 *value)
{
	int err;

	switch (msr) {
	case MSR_IA32_TSC:
		*value = rdtsc();
		return 0;
	case MSR_IA32_MPERF:
		*value = tsc_ticks(board->cpus[cpu].state_ns[STATE_BUSY]);
		return 0;
	case MSR_IA32_APERF:
		*value = aperf_cycles(&board->cpus[cpu]);
		return 0;
	}
	err = read_intel(board, &board->cpus[cpu], msr, value);
	return err != NOT_MODELLED && board_is_amd() ? -EIO : err;
}
