/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The interface between powerprof and a collector. See powerprof-plugin(7).
 *
 * The core owns time, the event loop and the recording: a plugin never prints, exits or sleeps.
 * The core copies every string and structure that it is given before the call returns.
 */
#ifndef POWERPROF_PLUGIN_H
#define POWERPROF_PLUGIN_H

#include <powerprof/record.h>
#include <stdbool.h>
#include <stddef.h>

/* Changes when a plugin built for the last one would break. Added fields change only "size". */
#define PP_PLUGIN_ABI 1

/* The types of "-collect". */
enum {
	PP_COLLECT_SLEEP = 1,
	PP_COLLECT_FREQUENCY = 2,
	PP_COLLECT_ENERGY = 4,
	PP_COLLECT_HOTSPOTS = 8,
	PP_COLLECT_DEVICES = 1 << 8,
	PP_COLLECT_ANY = 0xffff,
};

/* What a counter means to the reports. Stored in results: only add. */
enum pp_role {
	PP_ROLE_PLAIN,		 /* shown under its own name and unit */
	PP_ROLE_ENERGY,		 /* joules, or watts if it is a level */
	PP_ROLE_TEMPERATURE,	 /* degrees Celsius */
	PP_ROLE_IDLE_TIME,	 /* seconds of "cpu" in the requested idle state "index" */
	PP_ROLE_IDLE_ENTRIES,	 /* entries of "cpu" into the requested idle state "index" */
	PP_ROLE_ANY_IDLE_TIME,	 /* seconds of "cpu" in any idle state */
	PP_ROLE_CORE_STATE,	 /* seconds that the core of "cpu" achieved the state "name" */
	PP_ROLE_PACKAGE_STATE,	 /* seconds that "package" achieved the state "name" */
	PP_ROLE_FREQUENCY_TIME,	 /* seconds that "cpu" was asked to run at "index" kHz */
	PP_ROLE_UNHALTED_TIME,	 /* seconds that "cpu" was not halted; update before its cycles */
	PP_ROLE_CYCLES,		 /* cycles of "cpu" */
	PP_ROLE_THROTTLED,	 /* seconds held back for the reason "name", or as a level 0 or 1 */
	PP_ROLE_PROFILER_TIME,	 /* seconds of CPU time that powerprof used */
	PP_ROLE_PROFILER_WAKEUPS /* times that powerprof slept and was woken */
};

/* What an energy meter sees. It decides which meters can be added without counting twice. */
enum pp_coverage {
	PP_COVERS_DEVICE,    /* something that is not the CPU, or a part of "parent" */
	PP_COVERS_PROCESSOR, /* a package or its memory: these add up to the total */
	PP_COVERS_SYSTEM,    /* the whole machine: the total if there is no processor meter */
	PP_COVERS_RAIL,	     /* a supply rail: the total if it is the only meter */
};

enum {
	PP_COUNTER_LEVEL = 1,	    /* a signed reading, not a running sum */
	PP_COUNTER_PER_CPU = 2,	    /* "cpu" is set */
	PP_COUNTER_PER_PACKAGE = 4, /* "package" is set */
	PP_COUNTER_ESTIMATE = 8,    /* from a model, not a sensor */
	PP_COUNTER_IN_TOTAL = 16,   /* set by the core alone */
};

struct pp_counter {
	const char *name;
	const char *unit;   /* of a value times "scale"; needed for PP_ROLE_PLAIN */
	const char *parent; /* the counter that contains this one, if any */
	enum pp_role role;
	enum pp_coverage coverage;
	unsigned int flags;
	unsigned int cpu;
	unsigned int package;
	unsigned int index;
	double scale;	 /* 0 means 1 */
	uint64_t wrap;	 /* the raw value that is 0 again; 0 if it never wraps */
	double max_rate; /* what a rate, or a level, cannot pass; needed with "wrap" */
};

/* When and why the core calls. */
struct pp_moment {
	uint64_t time;
	bool edge;     /* start, stop, pause, resume or mark */
	bool thorough; /* reads that wake another CPU are wanted now */
	bool overdue;  /* a counter that wraps must be read now, whatever that wakes */
	int cpu;       /* where the collector runs */
};

/* Whether to read a wrapping counter that the kernel fetches on "cpu", which wakes it. */
static inline bool pp_may_interrupt(const struct pp_moment *moment, int cpu)
{
	return moment->thorough || moment->overdue || cpu == moment->cpu;
}

/* Begins the remedy of a source that most machines do without: any other's reason comes first. */
#define PP_OPTIONAL "optional: "

/* The core, as one plugin sees it. */
struct pp_host {
	uint32_t size;
	unsigned int types; /* the PP_COLLECT_* that the user asked for */
	bool quiet;	    /* no idle CPU should be woken between the edges */
	void *state;	    /* "state_size" zeroed bytes, freed by the core after stop() */

	/* The value of "-knob NAME=VALUE", or NULL. */
	const char *(*knob)(struct pp_host *host, const char *name);
	/* Whether a plugin of higher priority already provides this. */
	bool (*provided)(struct pp_host *host, const char *provides);
	/* Says why probe() or start() fails, and what would help (or NULL). Returns -1. */
	int (*refuse)(struct pp_host *host, const char *reason, const char *remedy);
	/* Asks the collector to stay on "cpu", so that reads there wake nothing else. */
	void (*prefer_cpu)(struct pp_host *host, int cpu);
	/* Has drain() called whenever "fd" signals new data. Call from start(). */
	int (*watch)(struct pp_host *host, int fd);
	void (*emit)(struct pp_host *host, const struct pp_record *record);

	/* Call from probe(). Returns the id, or -1 if a better plugin has this counter. */
	int (*add_counter)(struct pp_host *host, const struct pp_counter *counter);
	/* Gives a raw reading, timed now. The core unwraps it and checks that it can be true. */
	void (*update)(struct pp_host *host, int id, uint64_t raw);
	/* Reports a failed read, which becomes a marked gap. */
	void (*fail)(struct pp_host *host, int id);

	/* The processes that count as the app, whose children do too. None means all. */
	const int *app_pids;
	size_t app_pid_count;
	/* Copies an open file into the result's "binaries" folder. Returns 0, or an errno. */
	int (*keep_binary)(struct pp_host *host, const char *name, int fd);
	/* Undoes watch(), which may then be called again from drain(). */
	void (*unwatch)(struct pp_host *host, int fd);
};

enum {
	PP_PLUGIN_EXCLUSIVE = 1, /* not even probed once another gives the same "provides" */
};

#define PP_NOT_NEEDED 0x7fffffff

struct pp_plugin {
	uint32_t abi;
	uint32_t size;
	const char *name;
	const char *provides; /* "wakeups", "energy", ... or words of your own, with commas */
	unsigned int types;   /* the PP_COLLECT_* that it takes part in */
	unsigned int flags;
	int priority; /* the highest is probed first */
	size_t state_size;

	/* Finds the hardware and adds counters. Returns 0, PP_NOT_NEEDED or what refuse() does. */
	int (*probe)(struct pp_host *host);
	/* The rest are optional. */
	int (*start)(struct pp_host *host);
	void (*sample)(struct pp_host *host, const struct pp_moment *moment);
	/* Emits what is buffered. With a "checkpoint", also what is still open at its time. */
	void (*drain)(struct pp_host *host, const struct pp_moment *checkpoint);
	/* Releases everything. Follows every probe(), also a failed one. */
	void (*stop)(struct pp_host *host);
};

/* Defines the one symbol that a plugin exports. */
#define PP_PLUGIN(...)                                                                     \
	__attribute__((visibility("default"))) const struct pp_plugin powerprof_plugin = { \
		.abi = PP_PLUGIN_ABI, .size = sizeof(struct pp_plugin), __VA_ARGS__        \
	}

#endif
