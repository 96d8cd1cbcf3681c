/* SPDX-License-Identifier: GPL-2.0-only */
/* The records that a result is made of. See powerprof-result(5); only add kinds and fields. */
#ifndef POWERPROF_RECORD_H
#define POWERPROF_RECORD_H

#include <powerprof/evidence.h>
#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stdint.h>
#endif

#define PP_RECORD_NUMBERS 8
#define PP_RECORD_TEXTS 4
#define PP_MAX_CPUS 8192
#define PP_MAX_IDLE_STATES 16
/* The core states whose time is known for each sleep, the shallowest first. */
#define PP_DEEP_STATES 3
#define PP_DEEP_STATE_NAMES "C3", "C6", "C7"

enum pp_record_kind {
	/* Descriptions: rare, and needed to read any part of a result. */
	PP_RECORD_INFO = 1,
	PP_RECORD_CLOCK,
	PP_RECORD_CPU,
	PP_RECORD_IDLE_STATE,
	PP_RECORD_SOURCE,
	PP_RECORD_COUNTER,
	PP_RECORD_SYMBOL,
	PP_RECORD_IRQ,
	PP_RECORD_TARGET,
	PP_RECORD_TASK,
	PP_RECORD_EDGE,
	PP_RECORD_LOST,
	PP_RECORD_COUNTER_GAP,
	PP_RECORD_SUSPEND,
	PP_RECORD_NOTE,
	PP_RECORD_END,
	PP_RECORD_MODULE,
	PP_RECORD_SITE,
	PP_RECORD_STACK,
	PP_RECORD_PLACE,
	PP_RECORD_MODULE_FOUND,
	PP_RECORD_DEVICE = 32,
	PP_RECORD_WAKELOCK,
	PP_RECORD_SUSPEND_CYCLE,
	PP_RECORD_SETTING = 40, /* name, subject (its value), reason (who holds it) */

	/* Counter readings: they go on past the data limit. */
	PP_RECORD_SAMPLE = 64,
	PP_RECORD_STACK_USE,
	PP_RECORD_DEVICE_USE = 80,
	PP_RECORD_WAKELOCK_USE,

	/* Detail: in time order on each CPU. */
	PP_RECORD_SLEEP = 128,
	PP_RECORD_RUN,
	PP_RECORD_WAKE,
	PP_RECORD_CPU_GAP,
	PP_RECORD_FREQUENCY,
	PP_RECORD_CODE_SAMPLE,
	PP_RECORD_ACHIEVED = 144,
};

enum pp_edge {
	PP_EDGE_PAUSE,	/* also begins a run that starts paused */
	PP_EDGE_RESUME, /* also begins any other run */
	PP_EDGE_MARK,
	PP_EDGE_STOP,
	PP_EDGE_DATA_LIMIT,
};

enum pp_source_state {
	PP_SOURCE_UNAVAILABLE,
	PP_SOURCE_ACTIVE,
	PP_SOURCE_STANDBY, /* a better provider covers what it has */
};

enum pp_target_role {
	PP_TARGET_APP,
	PP_TARGET_PROFILER,
};

enum pp_module_kind {
	PP_MODULE_FILE,
	PP_MODULE_KERNEL, /* its sites are an offset into the function that they name */
	PP_MODULE_JIT,
};

/* What the addresses of a module's sites count from. */
enum pp_module_base {
	PP_BASE_OWN, /* as its kind says */
	PP_BASE_FILE_OFFSET,
	PP_BASE_TEXT, /* the kernel's symbol _text */
	PP_BASE_STEXT,
};

/* How much of a module was found when finalizing. */
enum pp_module_detail {
	PP_DETAIL_NOTHING,
	PP_DETAIL_EXPORTS,
	PP_DETAIL_SYMBOLS,
	PP_DETAIL_LINES,
};

/* The names of the sites that end a stack which could not be followed to its start. */
#define PP_STACK_TOO_DEEP "(deeper than the stack-size)"
#define PP_STACK_BROKEN "(no unwind information)"

enum pp_stack_use {
	PP_STACK_SLEPT,	   /* where the thread went to sleep */
	PP_STACK_ARMED,	   /* where it set a timer that outlives the call */
	PP_STACK_WOKEN_BY, /* where another thread woke it */
	PP_STACK_USES,
};

enum pp_counter_gap {
	PP_GAP_READ_FAILED,
	PP_GAP_IMPLAUSIBLE,
	PP_GAP_SUSPEND,
	PP_GAP_LATE, /* read so late that it may have wrapped twice */
};

enum {
	PP_TASK_BORN = 1,   /* created now, by the thread "parent" */
	PP_TASK_LEADER = 2, /* the first thread of its process */
	PP_TASK_KERNEL = 4,
};

/* In task.pid: the process is outside the collector's pid namespace. */
#define PP_PID_HIDDEN 0x80000000u

enum {
	PP_IDLE_POLLS = 1, /* the CPU spins, so leaving is no wake-up */
	PP_IDLE_DISABLED = 2,
};

/*
 * Times are CLOCK_MONOTONIC nanoseconds. A record covers "start" to "time"; an instant leaves
 * "start" at 0. Fields that a writer leaves at 0 or NULL read back as such. A "tid" is the
 * kernel's own thread number, outside any pid namespace, and 0 means none.
 */
struct pp_record {
	uint32_t kind;
	uint32_t cpu;
	uint64_t start;
	uint64_t time;
	union {
		uint64_t number[PP_RECORD_NUMBERS];
		struct {
			uint64_t boottime, realtime;
		} clock;
		struct {
			/* Each is the kernel's number plus 1, or 0 if it has none. */
			uint64_t package, core, cluster;
		} topology;
		struct {
			uint64_t index, flags, latency_us, residency_us;
		} idle_state; /* name */
		struct {
			uint64_t state;
		} source; /* name, subject (what it provides), reason, remedy */
		struct {
			uint64_t id, role, flags, scale_bits, index, coverage, package;
		} counter; /* name, subject (the plugin), unit, parent */
		struct {
			uint64_t id;
		} symbol, irq; /* name */
		struct {
			uint64_t role, pid;
		} target; /* cgroup */
		struct {
			uint64_t tid, flags, parent, pid, local_tid, inner_pid, start_ns;
		} task; /* name, subject (the process's name), cgroup */
		struct {
			uint64_t type;
		} edge; /* name (a mark's label) */
		struct {
			uint64_t count;
		} lost;
		struct {
			uint64_t id, reason;
		} counter_gap;
		struct {
			uint64_t length_ns;
		} suspend;
		struct {
			/* The last five are the figure plus 1, or 0 if it is not known. */
			uint64_t count, length_ns, battery_full_uwh;
			uint64_t enter_ns, resume_ns, hardware_ns, battery_uwh, irq;
		} suspend_cycle; /* name (the state), subject (the waker), reason (suspects) */
		struct {
			uint64_t id;
		} device, wakelock; /* name, subject (its bus; its device), driver, control */
		struct {
			uint64_t id, ms[2], entries[2]; /* active, then suspended */
		} device_use;
		struct {
			uint64_t id, held_ms, count, events, wakeups;
		} wakelock_use;
		struct {
			uint64_t state, ns[PP_DEEP_STATES];
		} achieved;
		struct {
			uint64_t app_ended, app_exit, app_cpu_ns, app_switches;
		} end;
		struct {
			uint64_t id, value; /* the increase, or a zigzag-coded level */
		} sample;
		struct {
			uint64_t flags, state, entry, tid, origin, origin_id, irq, work;
		} sleep;
		struct {
			uint64_t flags, tid;
		} run, wake;
		struct {
			uint64_t offline,
				tid; /* "tid" ran, and the switch away from it went unseen */
		} cpu_gap;
		struct {
			uint64_t id, kind, base;
		} module; /* name (its path), subject (its build-id), reason (why it is unusable) */
		struct {
			uint64_t id, detail;
		} module_found;
		struct {
			uint64_t id, module, address;
		} site; /* name, if only the running system could tell it */
		struct {
			uint64_t id, caller, site;
		} stack;
		struct {
			uint64_t site, line;
		} place; /* name (the function), subject (its file); the innermost first */
		struct {
			uint64_t tid, use, stack,
				timeout_ns; /* holds until the next; tid 0 is all */
		} stack_use;
		struct {
			uint64_t local_tid, stack;
			uint64_t weight; /* in 1024ths of the usual sample; 0 is the usual */
		} code_sample;
		struct {
			uint64_t khz;
		} frequency;
	};
	union {
		const char *text[PP_RECORD_TEXTS];
		struct {
			const char *name;
			const char *subject;
			union {
				const char *reason, *unit, *cgroup, *driver;
			};
			union {
				const char *remedy, *parent, *control;
			};
		};
	};
};

#endif
