// SPDX-License-Identifier: GPL-2.0-only
/*
 * The power model. Power is constant between events, so each event adds up the time since the
 * last one. No timer runs, which leaves an idle guest asleep.
 */
#include <linux/cpuhotplug.h>
#include <linux/cpumask.h>
#include <linux/ktime.h>
#include <linux/spinlock.h>

#include "board.h"

#define SAMPLE_PERIOD_NS 976562 /* 2^-10 s, as in RAPL */
#define LOSS_REFERENCE_MW 10000ULL

static struct board the_board;
static DEFINE_RAW_SPINLOCK(lock);

/* A "settled" parameter closes the books first, so that a new value does not rewrite the past. */
static int param_set_settled(const char *text, const struct kernel_param *param)
{
	unsigned long flags;
	int err;

	board_lock(&flags);
	err = param_set_uint(text, param);
	board_unlock(flags);
	return err;
}

static const struct kernel_param_ops param_ops_settled = {
	.set = param_set_settled,
	.get = param_get_uint,
};
#define param_check_settled param_check_uint

static unsigned int idle_mw[IDLE_STATES] = { 800, 300, 50 };
module_param_array(idle_mw, settled, NULL, 0644);
static unsigned int busy_mw[BOARD_FREQS] = { 1500, 3000, 5000, 8000 };
module_param_array(busy_mw, settled, NULL, 0644);
static unsigned int uncore_mw = 500;
module_param(uncore_mw, settled, 0644);
static unsigned int dram_mw = 1500;
module_param(dram_mw, settled, 0644);
static unsigned int fabric_mw = 2000;
module_param(fabric_mw, settled, 0644);
static unsigned int platform_mw = 4000;
module_param(platform_mw, settled, 0644);
static unsigned int loss_mw = 100;
module_param(loss_mw, settled, 0644);
static unsigned int noise_us = 200;
module_param(noise_us, settled, 0644);
static unsigned int throttle_percent;
module_param(throttle_percent, settled, 0644);

struct power {
	u64 cpu_mw[BOARD_MAX_CPUS];
	u64 domain_mw[DOMAINS];
};

/* The kernel's generator takes locks of its own, which the idle loop and scheduler cannot. */
u64 board_random(void)
{
	static u64 state = 0x9e3779b97f4a7c15;

	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return state;
}

static u64 cpu_mw(const struct board_cpu *cpu)
{
	if (cpu->state == STATE_OFFLINE)
		return 0;
	if (cpu->state != STATE_BUSY)
		return idle_mw[cpu->state];
	return busy_mw[cpu->freq] + (cpu->chosen ? cpu->chosen->extra_mw : 0);
}

/* The regulator's loss grows with the square of the load, so no linear fit is exact. */
static u64 package_mw(u64 core_mw)
{
	u64 loss = loss_mw * core_mw * core_mw / (LOSS_REFERENCE_MW * LOSS_REFERENCE_MW);

	return core_mw + uncore_mw + fabric_mw + loss;
}

static void compute_power(const struct board *board, struct power *power)
{
	u64 core_mw = 0;
	unsigned int i;

	for (i = 0; i < nr_cpu_ids; i++) {
		power->cpu_mw[i] = cpu_mw(&board->cpus[i]);
		core_mw += power->cpu_mw[i];
	}
	power->domain_mw[DOMAIN_PACKAGE] = package_mw(core_mw);
	power->domain_mw[DOMAIN_CORE] = core_mw;
	power->domain_mw[DOMAIN_UNCORE] = uncore_mw;
	power->domain_mw[DOMAIN_DRAM] = dram_mw;
	power->domain_mw[DOMAIN_PSYS] = power->domain_mw[DOMAIN_PACKAGE] + dram_mw + platform_mw;
}

/* What the package would save if this CPU were in C6 and the others carried on. */
static u64 added_mw(const struct power *power, unsigned int cpu)
{
	u64 others_mw = power->domain_mw[DOMAIN_CORE] - power->cpu_mw[cpu];

	return power->domain_mw[DOMAIN_PACKAGE] - package_mw(others_mw + idle_mw[STATE_C6]);
}

static void advance_cpu(struct board *board, unsigned int i, const struct power *power, u64 ns)
{
	struct board_cpu *cpu = &board->cpus[i];

	cpu->meter.exact_pj += power->cpu_mw[i] * ns;
	cpu->state_ns[cpu->state] += ns;
	if (cpu->state != STATE_OFFLINE)
		cpu->freq_ns[cpu->freq] += ns;
	if (cpu->state != STATE_BUSY)
		return;
	cpu->busy_freq_ns[cpu->freq] += ns;
	if (cpu->chosen) {
		cpu->chosen->busy_ns += ns;
		cpu->chosen->added_pj += added_mw(power, i) * ns;
	}
}

static void advance(struct board *board, const struct power *power, u64 until_ns)
{
	u64 ns = until_ns - board->now_ns;
	enum cpu_state shallowest = STATE_C6;
	bool any_busy = false;
	unsigned int i;

	for (i = 0; i < nr_cpu_ids; i++) {
		advance_cpu(board, i, power, ns);
		any_busy |= board->cpus[i].state == STATE_BUSY;
		shallowest = min(shallowest, board->cpus[i].state);
	}
	if (!any_busy)
		board->all_idle_ns[shallowest] += ns;
	for (i = 0; i < DOMAINS; i++)
		board->meters[i].exact_pj += power->domain_mw[i] * ns;
	board->throttled_ns += ns * throttle_percent / 100;
	board->now_ns = until_ns;
}

static void sample_meter(struct meter *meter, u64 lag_pj)
{
	if (meter->exact_pj > meter->sampled_pj + lag_pj)
		meter->sampled_pj = meter->exact_pj - lag_pj;
}

/* The noise is a random lag, so it does not pile up and never turns a counter back. */
static void sample_meters(struct board *board, const struct power *power)
{
	u64 lag_ns = board_random() % (noise_us * NSEC_PER_USEC + 1);
	unsigned int i;

	for (i = 0; i < DOMAINS; i++)
		sample_meter(&board->meters[i], power->domain_mw[i] * lag_ns);
	for (i = 0; i < nr_cpu_ids; i++)
		sample_meter(&board->cpus[i].meter, power->cpu_mw[i] * lag_ns);
}

static void catch_up(struct board *board)
{
	/* Unlike ktime_get(), this clock may be read while timekeeping is suspended. */
	u64 now_ns = ktime_get_mono_fast_ns();
	u64 sample_ns = now_ns - now_ns % SAMPLE_PERIOD_NS;
	struct power power;

	/* Parameters are set before model_init() has started the clock. */
	if (!board->now_ns || now_ns <= board->now_ns)
		return;
	compute_power(board, &power);
	if (sample_ns > board->now_ns) {
		advance(board, &power, sample_ns);
		sample_meters(board, &power);
	}
	advance(board, &power, now_ns);
}

struct board *board_lock(unsigned long *flags)
{
	raw_spin_lock_irqsave(&lock, *flags);
	catch_up(&the_board);
	return &the_board;
}

void board_unlock(unsigned long flags)
{
	raw_spin_unlock_irqrestore(&lock, flags);
}

void board_set_state(unsigned int cpu, enum cpu_state state)
{
	unsigned long flags;
	struct board *board = board_lock(&flags);

	board->cpus[cpu].state = state;
	if (state < IDLE_STATES)
		board->cpus[cpu].entries[state]++;
	board_unlock(flags);
}

static int on_cpu_online(unsigned int cpu)
{
	board_set_state(cpu, STATE_BUSY);
	return 0;
}

static int on_cpu_offline(unsigned int cpu)
{
	board_set_state(cpu, STATE_OFFLINE);
	return 0;
}

int model_init(void)
{
	unsigned int i;
	int slot;

	if (nr_cpu_ids > BOARD_MAX_CPUS)
		return -E2BIG;
	for (i = 0; i < nr_cpu_ids; i++) {
		the_board.cpus[i].state = cpu_online(i) ? STATE_BUSY : STATE_OFFLINE;
		the_board.cpus[i].freq = BOARD_FREQS - 1;
	}
	the_board.now_ns = ktime_get_mono_fast_ns();

	/* These callbacks run while the CPU is dead, so its idle loop cannot undo them. */
	slot = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "simboard:prepare", on_cpu_online,
					 on_cpu_offline);
	return min(slot, 0);
}
