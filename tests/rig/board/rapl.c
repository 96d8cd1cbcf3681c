// SPDX-License-Identifier: GPL-2.0-only
/* The model's energy as Intel's and AMD's RAPL registers show it, faults included. */
#include <asm/msr.h>
#include <asm/processor.h>
#include <linux/math64.h>
#include <linux/string.h>
#include <linux/sysfs.h>
#include <trace/events/power.h>

#include "board.h"

#define PJ_PER_JOULE 1000000000000ULL
#define POWER_UNIT 3 /* 2^-3 W */
#define TIME_UNIT 10 /* 2^-10 s */
#define MAX_ESU 31
#define POWER_LIMIT_ENABLED BIT(15)

/* A parameter that takes one of a few words, and holds its index. */
struct choice {
	const char *const *words;
	int index;
};

static int param_set_choice(const char *text, const struct kernel_param *param)
{
	struct choice *choice = param->arg;
	int index = __sysfs_match_string(choice->words, -1, text);

	if (index < 0)
		return index;
	choice->index = index;
	return 0;
}

static int param_get_choice(char *page, const struct kernel_param *param)
{
	const struct choice *choice = param->arg;

	return sysfs_emit(page, "%s\n", choice->words[choice->index]);
}

static const struct kernel_param_ops choice_ops = {
	.set = param_set_choice,
	.get = param_get_choice,
};

enum {
	PSYS_ABSENT,
	PSYS_COUNTING,
	PSYS_ZERO
};
static const char *const psys_words[] = { "absent", "counting", "zero", NULL };
static struct choice psys = { psys_words, PSYS_ABSENT };
module_param_cb(psys, &choice_ops, &psys, 0444);

enum {
	FAULT_NONE,
	FAULT_EIO,
	FAULT_GARBAGE
};
static const char *const fault_words[] = { "none", "eio", "garbage", NULL };
static struct choice fault = { fault_words, FAULT_NONE };
module_param_cb(fault, &choice_ops, &fault, 0644);
static unsigned int fault_domains = BIT(DOMAINS) - 1;
module_param(fault_domains, uint, 0644);

/* A negative unit stands for the default. */
static int esu = -1;
module_param(esu, int, 0444);
static int dram_esu = -1;
module_param(dram_esu, int, 0444);
static int psys_esu = -1;
module_param(psys_esu, int, 0444);

/* Not zero, which drivers take for an absent domain. */
static unsigned int start[DOMAINS] = { 5000000, 4000000, 3000000, 2000000, 1000000 };
module_param_array(start, uint, NULL, 0444);
static unsigned int tdp_w = 65;
module_param(tdp_w, uint, 0444);
static unsigned int limit_reasons;
module_param(limit_reasons, uint, 0644);
static bool reset_on_resume;
module_param(reset_on_resume, bool, 0644);

bool board_is_amd(void)
{
	return boot_cpu_data.x86_vendor == X86_VENDOR_AMD;
}

bool rapl_counts(enum domain domain)
{
	if (board_is_amd())
		return domain == DOMAIN_PACKAGE;
	return domain != DOMAIN_PSYS || psys.index == PSYS_COUNTING;
}

static int domain_esu(enum domain domain)
{
	if (domain == DOMAIN_DRAM)
		return dram_esu;
	return domain == DOMAIN_PSYS ? psys_esu : esu;
}

static u64 meter_units(const struct meter *meter, enum domain domain)
{
	return mul_u64_u64_div_u64(meter->sampled_pj, BIT_ULL(domain_esu(domain)), PJ_PER_JOULE);
}

/* perf counts in 2^-32 J, whatever the register's unit. */
u64 rapl_perf_count(const struct board *board, enum domain domain)
{
	return meter_units(&board->meters[domain], domain) << (32 - domain_esu(domain));
}

static void set_counter(struct meter *meter, enum domain domain, u32 raw)
{
	meter->raw_offset = raw - meter_units(meter, domain);
}

static void set_counters(const unsigned int raw[DOMAINS])
{
	unsigned long flags;
	struct board *board = board_lock(&flags);
	unsigned int i;

	for (i = 0; i < DOMAINS; i++)
		set_counter(&board->meters[i], i, raw[i]);
	for (i = 0; i < nr_cpu_ids; i++)
		set_counter(&board->cpus[i].meter, DOMAIN_CORE, raw[DOMAIN_CORE]);
	board_unlock(flags);
}

static void reset_counters(unsigned int to)
{
	const unsigned int raw[DOMAINS] = { [0 ... DOMAINS - 1] = to };

	set_counters(raw);
}

static int param_set_reset(const char *text, const struct kernel_param *param)
{
	unsigned int raw;

	/* At load time the units are not settled yet: "start" is for that. */
	if (esu < 0 || dram_esu < 0 || psys_esu < 0 || kstrtouint(text, 0, &raw))
		return -EINVAL;
	reset_counters(raw);
	return 0;
}

static const struct kernel_param_ops reset_ops = { .set = param_set_reset };
module_param_cb(reset, &reset_ops, NULL, 0200);

/* Unlike a PM notifier, this runs before tasks thaw; unlike syscore, after s2idle too. */
static void on_suspend_resume(void *unused, const char *action, int value, bool begins)
{
	if (reset_on_resume && !begins && !strcmp(action, "machine_suspend"))
		reset_counters(0);
}

static int read_energy(const struct meter *meter, enum domain domain, u64 *value)
{
	int active_fault = fault_domains & BIT(domain) ? fault.index : FAULT_NONE;

	if (active_fault == FAULT_EIO)
		return -EIO;
	if (active_fault == FAULT_GARBAGE)
		*value = board_random();
	else
		*value = (u32)(meter_units(meter, domain) + meter->raw_offset);
	return 0;
}

static int read_domain(const struct board *board, enum domain domain, u64 *value)
{
	return read_energy(&board->meters[domain], domain, value);
}

static u64 units_register(void)
{
	return TIME_UNIT << 16 | esu << 8 | POWER_UNIT;
}

static int read_intel(const struct board *board, u32 msr, u64 *value)
{
	switch (msr) {
	case MSR_RAPL_POWER_UNIT:
		*value = units_register();
		return 0;
	case MSR_PKG_ENERGY_STATUS:
		return read_domain(board, DOMAIN_PACKAGE, value);
	case MSR_PP0_ENERGY_STATUS:
		return read_domain(board, DOMAIN_CORE, value);
	case MSR_PP1_ENERGY_STATUS:
		return read_domain(board, DOMAIN_UNCORE, value);
	case MSR_DRAM_ENERGY_STATUS:
		return read_domain(board, DOMAIN_DRAM, value);
	case MSR_PLATFORM_ENERGY_STATUS:
		if (psys.index == PSYS_COUNTING)
			return read_domain(board, DOMAIN_PSYS, value);
		*value = 0;
		return psys.index == PSYS_ZERO ? 0 : -EIO;
	case MSR_PKG_POWER_INFO:
		*value = tdp_w << POWER_UNIT;
		return 0;
	case MSR_PKG_POWER_LIMIT:
		*value = tdp_w << POWER_UNIT | POWER_LIMIT_ENABLED;
		return 0;
	case MSR_PKG_PERF_STATUS:
		*value =
			(u32)mul_u64_u64_div_u64(board->throttled_ns, BIT(TIME_UNIT), NSEC_PER_SEC);
		return 0;
	case MSR_DRAM_PERF_STATUS:
		*value = 0;
		return 0;
	case MSR_PERF_LIMIT_REASONS:
		*value = limit_reasons;
		return 0;
	case MSR_CORE_PERF_LIMIT_REASONS: /* Haswell's */
		return -EIO;
	}
	return NOT_MODELLED;
}

static int read_amd(const struct board *board, unsigned int cpu, u32 msr, u64 *value)
{
	switch (msr) {
	case MSR_AMD_RAPL_POWER_UNIT:
		*value = units_register();
		return 0;
	case MSR_AMD_PKG_ENERGY_STATUS:
		return read_domain(board, DOMAIN_PACKAGE, value);
	case MSR_AMD_CORE_ENERGY_STATUS:
		return read_energy(&board->cpus[cpu].meter, DOMAIN_CORE, value);
	}
	return NOT_MODELLED;
}

/* The other vendor's registers fail, as on hardware; QEMU would read them as zero. */
int rapl_read(const struct board *board, unsigned int cpu, u32 msr, u64 *value)
{
	int err = read_intel(board, msr, value);

	if (err != NOT_MODELLED)
		return board_is_amd() ? -EIO : err;
	err = read_amd(board, cpu, msr, value);
	if (err != NOT_MODELLED)
		return board_is_amd() ? err : -EIO;
	return NOT_MODELLED;
}

int rapl_init(void)
{
	if (esu < 0)
		esu = board_is_amd() ? 16 : 14;
	if (dram_esu < 0)
		dram_esu = esu;
	if (psys_esu < 0)
		psys_esu = esu;
	if (max3(esu, dram_esu, psys_esu) > MAX_ESU)
		return -EINVAL;
	set_counters(start);
	return register_trace_suspend_resume(on_suspend_resume, NULL);
}
