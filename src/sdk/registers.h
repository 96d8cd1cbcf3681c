/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A hardware counter on one CPU, read through a perf PMU or as a model-specific register. Either
 * way the kernel reads it on that CPU, which wakes it. Failures are a negative errno.
 */
#ifndef SDK_REGISTERS_H
#define SDK_REGISTERS_H

#include "sdk/sysfs.h"
#include "sdk/topology.h"

/* Each CPU's /dev/cpu/N/msr, opened when it is first read. Starts zeroed. */
struct pp_msr_files {
	struct pp_polled *by_cpu;
	int count;
};

struct pp_pmu_event {
	uint32_t type;
	uint64_t config;
	double scale;
};

struct pp_register {
	int cpu;
	struct pp_msr_files *files; /* NULL for a perf event */
	uint32_t address;
	struct pp_pmu_event event;
	int fd;
	uint64_t time_running;
};

int pp_msr_read(struct pp_msr_files *files, int cpu, uint32_t address, uint64_t *value);
void pp_msr_close(struct pp_msr_files *files);

/* Looks up /sys/bus/event_source/devices/PMU/events/NAME. */
int pp_pmu_find(struct pp_pmu_event *event, const char *pmu, const char *name);
/* The CPUs that a PMU wants its events opened on. */
void pp_pmu_cpus(struct pp_cpus *cpus, const char *pmu);

struct pp_register pp_register_of_msr(struct pp_msr_files *files, int cpu, uint32_t address);
int pp_register_open_event(struct pp_register *reg, const struct pp_pmu_event *event, int cpu);
int pp_register_read(struct pp_register *reg, uint64_t *value);
void pp_register_close(struct pp_register *reg);

#endif
