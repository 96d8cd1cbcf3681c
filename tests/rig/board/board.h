/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SIMBOARD_BOARD_H
#define SIMBOARD_BOARD_H

#include <linux/kprobes.h>
#include <linux/moduleparam.h>
#include <linux/sched.h>
#include <linux/types.h>

#define BOARD_MAX_CPUS 32
#define BOARD_MAX_TASKS 16
#define BOARD_FREQS 4

/* Idle states, numbered as cpuidle numbers them, and what else a CPU can be doing. */
enum cpu_state {
	STATE_C1,
	STATE_C3,
	STATE_C6,
	STATE_BUSY,
	STATE_OFFLINE,
	CPU_STATES
};
#define IDLE_STATES STATE_BUSY

enum package_state {
	PACKAGE_C2,
	PACKAGE_C3,
	PACKAGE_C6,
	PACKAGE_STATES
};

enum domain {
	DOMAIN_PACKAGE,
	DOMAIN_CORE,
	DOMAIN_UNCORE,
	DOMAIN_DRAM,
	DOMAIN_PSYS,
	DOMAINS
};

/* Picojoules are milliwatts times nanoseconds, so the model never rounds. */
struct meter {
	u64 exact_pj;
	u64 sampled_pj; /* what the register shows: a little behind, and noisy */
	u32 raw_offset;
};

struct chosen_task {
	char prefix[TASK_COMM_LEN];
	unsigned int extra_mw;
	u64 busy_ns;
	u64 added_pj;
};

struct board_cpu {
	enum cpu_state state;
	unsigned int freq;
	const struct task_struct *running; /* compared, never followed */
	char comm[TASK_COMM_LEN];
	struct chosen_task *chosen;

	struct meter meter;
	u64 state_ns[CPU_STATES];
	u64 entries[IDLE_STATES];
	u64 freq_ns[BOARD_FREQS];
	u64 busy_freq_ns[BOARD_FREQS];
	u64 reads;
	u64 remote_reads;
};

struct board {
	u64 now_ns;
	struct meter meters[DOMAINS];
	u64 all_idle_ns[IDLE_STATES]; /* by the shallowest state that any CPU asks for */
	u64 throttled_ns;
	unsigned int task_count;
	struct chosen_task tasks[BOARD_MAX_TASKS];
	struct board_cpu cpus[BOARD_MAX_CPUS];
};

/* model.c. Locking brings every total up to the present. */
struct board *board_lock(unsigned long *flags);
void board_unlock(unsigned long flags);
void board_set_state(unsigned int cpu, enum cpu_state state);
u64 board_random(void); /* with the lock held */
int model_init(void);

/* tasks.c, idle.c, freq.c */
extern const unsigned int freq_khz[BOARD_FREQS];
int tasks_init(void);
int idle_init(void);
int freq_init(void);

/* rapl.c */
bool board_is_amd(void);
bool rapl_counts(enum domain domain);
u64 rapl_perf_count(const struct board *board, enum domain domain);
int rapl_read(const struct board *board, unsigned int cpu, u32 msr, u64 *value);
int rapl_init(void);

/* residency.c */
u64 tsc_ticks(u64 ns);
u64 aperf_cycles(const struct board_cpu *cpu);
u64 core_achieved_ns(const struct board_cpu *cpu, enum cpu_state state);
u64 package_achieved_ns(const struct board *board, enum package_state state);
int residency_read(const struct board *board, unsigned int cpu, u32 msr, u64 *value);

/* rapl_read() and residency_read() return 0, -EIO, or this for a register they do not model. */
#define NOT_MODELLED (-ENOENT)

/* Makes calls of one function go to another. */
struct diversion {
	struct kprobe probe;
	void *replacement;
};

/* msr.c, driver.c, pmu.c, key.c */
int divert(struct diversion *diversion);
int apwr_diversion_init(void);
int msr_init(void);
int pmu_init(void);
int answer_key_init(void);

#endif
