/* SPDX-License-Identifier: GPL-2.0-only */
/* All that differs between kernels. Vendors backport, so nothing here tests a version number. */
#ifndef APWR_COMPAT_H
#define APWR_COMPAT_H

#include <linux/capability.h>
#include <linux/cgroup.h>
#include <linux/hrtimer.h>
#include <linux/sched.h>
#include <linux/tracepoint.h>

#ifndef CONFIG_TRACEPOINTS
#error "apwr needs a kernel with tracepoints: set CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS"
#endif

#ifdef CONFIG_X86
#include <asm/msr.h>
#include <asm/tsc.h>
#endif

static inline bool compat_may_profile(void)
{
#ifdef CAP_PERFMON
	return perfmon_capable();
#else
	return capable(CAP_SYS_ADMIN);
#endif
}

/* Returns false if the register does not exist. */
static inline bool compat_read_msr(u32 address, u64 *value)
{
#if !defined(CONFIG_X86)
	return false;
#elif defined(rdmsr_safe)
	u32 low, high;

	if (rdmsr_safe(address, &low, &high))
		return false;
	*value = (u64)high << 32 | low;
	return true;
#else
	return !rdmsrq_safe(address, value);
#endif
}

static inline u32 compat_tsc_khz(void)
{
#ifdef CONFIG_X86
	return tsc_khz;
#else
	return 0;
#endif
}

static inline bool compat_same_cgroup(struct task_struct *a, struct task_struct *b)
{
#ifdef CONFIG_CGROUPS
	bool same;

	rcu_read_lock();
	same = task_dfl_cgroup(a) == task_dfl_cgroup(b);
	rcu_read_unlock();
	return same;
#else
	return true;
#endif
}

/*
 * Registering a probe by name checks no prototype, and a wrong one is fatal under control-flow
 * integrity. So each probe is compared with what this kernel's header declares, and the build
 * fails if none fits.
 */
#define PROBE_FITS(tracepoint, probe)                                                \
	__builtin_types_compatible_p(typeof(check_trace_callback_type_##tracepoint), \
				     void(typeof(&probe)))
#define PROBE_OR(tracepoint, probe, otherwise) \
	__builtin_choose_expr(PROBE_FITS(tracepoint, probe), (void *)probe, otherwise)
#define CHECKED_PROBE(tracepoint, probe) PROBE_OR(tracepoint, probe, (void)0)

/* For a tracepoint that has had two prototypes: a probe of each, which both make "call". */
#define DEFINE_PROBES(tracepoint, older, newer, call)       \
	static __maybe_unused void older_##tracepoint older \
	{                                                   \
		call;                                       \
	}                                                   \
	static __maybe_unused void newer_##tracepoint newer \
	{                                                   \
		call;                                       \
	}
#define EITHER_PROBE(tracepoint) \
	PROBE_OR(tracepoint, newer_##tracepoint, CHECKED_PROBE(tracepoint, older_##tracepoint))

#define DEFINE_SWITCH_PROBES(handle)                                                            \
	DEFINE_PROBES(                                                                          \
		sched_switch,                                                                   \
		(void *data, bool preempt, struct task_struct *prev, struct task_struct *next), \
		(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,  \
		 unsigned int prev_state),                                                      \
		handle(prev, next))
#define DEFINE_NEWTASK_PROBES(handle)                                                            \
	DEFINE_PROBES(task_newtask, (void *data, struct task_struct *task, unsigned long flags), \
		      (void *data, struct task_struct *task, u64 flags), handle(task))
#define DEFINE_HRTIMER_PROBES(handle)                                                          \
	DEFINE_PROBES(hrtimer_expire_entry, (void *data, struct hrtimer *timer, ktime_t *now), \
		      (void *data, struct hrtimer *timer, ktime_t now),                        \
		      handle((unsigned long)timer->function))
#define DEFINE_TIMER_PROBES(handle)                                                     \
	DEFINE_PROBES(timer_expire_entry, (void *data, struct timer_list *timer),       \
		      (void *data, struct timer_list *timer, unsigned long base_clock), \
		      handle((unsigned long)timer->function))

#endif
