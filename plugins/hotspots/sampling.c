// SPDX-License-Identifier: GPL-2.0-only
/* Samples running code: by the PMU's cycles on each kind of core, or else by a timer. */
#include "hotspots.h"
#include "sdk/refuse.h"
#include "sdk/sysfs.h"

#include <errno.h>
#include <inttypes.h>

#define CALIBRATION_NS (2 * NS_PER_MS)
/* In an event's config, from Linux 5.13 on x86 and 6.6 on Arm. */
#define PMU_TYPE_SHIFT 32
#define ARM_CYCLES_EVENT 0x11

static uint32_t sampled_stack_bytes(const struct hotspots *self)
{
	return self->stacks.unwinds ? self->stack_bytes : 0;
}

/* An ordinary user may sample only user space. */
static int add_sampler(struct hotspots *self, struct perf_event_attr attr,
		       const struct pp_cpus *cpus)
{
	uint32_t stack_bytes = sampled_stack_bytes(self);
	int error;

	attr.exclude_callchain_kernel = !self->stacks.unwinds;
	error = events_add(&self->events, attr, stack_bytes, cpus, NULL);
	if (!error)
		stacks_need_kernel(&self->stacks);
	if (error != -EACCES && error != -EPERM)
		return error;
	attr.exclude_kernel = attr.exclude_hv = 1;
	error = events_add(&self->events, attr, stack_bytes, cpus, NULL);
	if (!error)
		hotspots_say(self, PP_RECORD_INFO, "sampled_user_only", "1");
	return error;
}

/*
 * A fixed period, from how fast this CPU runs now. perf's own way to reach a rate starts every
 * thread at a tiny period, so that brief ones get far too many samples.
 */
static int cycles_in(uint64_t interval_ns, uint64_t *cycles)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE,
					.config = PERF_COUNT_HW_CPU_CYCLES,
					.exclude_kernel = 1,
					.exclude_hv = 1,
					.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING };
	AUTO_CLOSE int fd = pp_perf_open_task(&attr, 0, -1, -1);
	struct {
		uint64_t cycles, ns;
	} counted = { 0 };

	if (fd < 0)
		return fd;
	for (uint64_t end = now_ns() + CALIBRATION_NS; now_ns() < end;)
		for (volatile int i = 0; i < 1000; i++)
			continue;
	/* On a hybrid CPU we may have been on the other kind of core: a nanosecond a cycle, then.
	 */
	if (read(fd, &counted, sizeof(counted)) < 0 || !counted.ns)
		counted.cycles = counted.ns = 1;
	*cycles = (uint64_t)((double)interval_ns * (double)counted.cycles / (double)counted.ns);
	return *cycles ? 0 : -ENOENT;
}

static int add_cycles(struct hotspots *self, uint64_t interval_ns)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE,
					.config = PERF_COUNT_HW_CPU_CYCLES };
	size_t before = self->events.fd_count;
	uint64_t period = 0;
	int error = cycles_in(interval_ns, &period);
	glob_t kinds;

	attr.sample_period = period;
	/* Only the PMUs of cores have this file, and a hybrid CPU has several. */
	pp_glob(&kinds, "/sys/bus/event_source/devices/*/cpus");
	if (!error && kinds.gl_pathc < 2)
		error = add_sampler(self, attr, NULL);
	for (size_t i = 0; !error && kinds.gl_pathc >= 2 && i < kinds.gl_pathc; i++) {
		AUTO_FREE char *list = pp_read_text("%s", kinds.gl_pathv[i]);
		const char *path = kinds.gl_pathv[i];
		uint64_t type =
			pp_number_or(0, "%.*s/type", (int)(strrchr(path, '/') - path), path);
		bool is_arm = strstr(path, "/arm");
		struct pp_cpus cpus;

		pp_cpus_parse(&cpus, list);
		attr.type = is_arm ? type : PERF_TYPE_HARDWARE;
		attr.config = is_arm ? ARM_CYCLES_EVENT
				     : type << PMU_TYPE_SHIFT | PERF_COUNT_HW_CPU_CYCLES;
		error = add_sampler(self, attr, &cpus);
	}
	globfree(&kinds);
	if (error)
		events_truncate(&self->events, before);
	return error;
}

int sampling_add(struct hotspots *self)
{
	struct pp_host *host = self->host;
	const char *mode = host->knob(host, "sampling-mode"),
		   *interval = host->knob(host, "sampling-interval");
	uint64_t interval_ns =
		interval ? (uint64_t)(strtod(interval, NULL) * NS_PER_MS) : NS_PER_MS;
	AUTO_FREE char *interval_text = xasprintf("%" PRIu64, interval_ns);
	int error = streq(mode, "sw") ? -ENOENT : add_cycles(self, interval_ns);
	bool by_timer = error;

	if (streq(mode, "hw") && (error == -ENOENT || error == -EOPNOTSUPP || error == -ENODEV))
		return host->refuse(
			host, "no PMU here can sample cycles, as in most virtual machines",
			"use -knob sampling-mode=sw, or have the hypervisor pass the PMU through");
	if (by_timer && !streq(mode, "hw"))
		error = add_sampler(self,
				    (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
							      .config = PERF_COUNT_SW_CPU_CLOCK,
							      .sample_period = interval_ns,
							      .exclude_idle = 1 },
				    NULL);
	if (error)
		return pp_refuse_errno(host, "cannot sample with perf", -error);
	self->storm.samples_wait_ns =
		events_room(&self->events, sampled_stack_bytes(self)) * interval_ns;
	hotspots_say(self, PP_RECORD_INFO, "sampling",
		     by_timer ? mode ? "cpu-clock" : "cpu-clock, as no PMU could sample cycles"
			      : "cycles");
	hotspots_say(self, PP_RECORD_INFO, "sampling_ns", interval_text);
	if (by_timer && !host->app_pid_count)
		hotspots_say(
			self, PP_RECORD_NOTE,
			"Sampling the whole system by a timer wakes every idle CPU at that rate. "
			"To keep them asleep, sample an app or a process.",
			NULL);
	return 0;
}
