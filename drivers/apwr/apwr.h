/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the driver share. There is one reader, so there is one session. */
#ifndef APWR_APWR_H
#define APWR_APWR_H

#include "compat.h"
#include "sdk/apwr_abi.h"

#include <linux/threads.h>

/*
 * The reader can write to all that is mapped. So no size or pointer is kept there, and an index
 * that is read from there is masked.
 */
struct apwr_session {
	struct apwr_info info;
	struct apwr_status *status; /* the start of the mapping */
	struct shared_cpu *rings;
	struct apwr_readings *readings;
	union apwr_cell *cells;

	struct pp_waker *wake_slots;
	unsigned long *described; /* a bit per thread that the reader has been told of */
	u32 registers;		  /* those that the reader wants */
};

extern struct apwr_session apwr;

/* device.c. Safe in any context, the scheduler's included. */
void apwr_call_reader(void);

/* probes.c */
int apwr_probes_attach(void);
/* Returns once no probe is running. */
void apwr_probes_detach(void);

/* registers.c */
u32 apwr_read_registers(u32 wanted, u64 *values);
u32 apwr_registers_present(void);
void apwr_registers_forget(void);
/* These run on the CPU that they read, with interrupts off. */
void apwr_registers_prime(void);
void apwr_registers_publish(u64 now);
/* Gives each deep state's ticks since the last wake-up, and returns whether there are any. */
bool apwr_registers_on_wake(u64 now, u64 ticks[PP_DEEP_STATES]);
/* Keeps the readings of a CPU that does not sleep from going stale. */
void apwr_registers_on_tick(u64 now);

/* tasks.c */
int apwr_tasks_open(void);
void apwr_tasks_close(void);
ssize_t apwr_tasks_read(char __user *buffer, size_t size);
void apwr_task_describe(struct task_struct *task);
void apwr_task_born(struct task_struct *task);
void apwr_task_renamed(struct task_struct *task, const char *name);
void apwr_task_moved(struct task_struct *task, const char *cgroup);

static inline void apwr_task_introduce(struct task_struct *task)
{
	if (task->pid && !test_bit(task->pid, apwr.described))
		apwr_task_describe(task);
}

#endif
