/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything that a recording describes: the machine, the sources, the tasks and the run. */
#ifndef ANALYSIS_CATALOG_H
#define ANALYSIS_CATALOG_H

#include "analysis/code.h"
#include "analysis/devices.h"
#include "analysis/schedule.h"
#include "analysis/settings.h"
#include "analysis/tasks.h"

#include <powerprof/plugin.h>

struct idle_state {
	char *name; /* NULL if the kernel has no such state */
	uint64_t flags, latency_us, residency_us;
};

struct cpu_info {
	bool known;		    /* online at the start, or seen at work since */
	bool traced;		    /* a trace provider watches it, online or not */
	int package, core, cluster; /* -1 if the kernel did not say; "package" is then 0 */
	struct idle_state states[PP_MAX_IDLE_STATES];
};

struct counter_info {
	uint64_t key;
	struct pp_counter about;
	char *source;
	/* The first counter of the same quantity on any CPU: a machine-wide tally uses that one. */
	struct counter_info *series, *next_in_series;
	unsigned int gap_reasons; /* a bit per enum pp_counter_gap */
	bool moved;		  /* it has been seen above zero */
	struct counter_progress {
		double level;
		uint64_t level_time;
		uint64_t peak_from, peak_ns;
		double peak_sum;
		uint64_t credited_after; /* the start of the last reading with idle time in it */
	} progress;			 /* the fold's, from one sample to the next */
	char *series_key;
	UT_hash_handle hh, series_hh;
};

struct source_info {
	char *name, *provides, *reason, *remedy;
	enum pp_source_state state;
};

struct catalog {
	struct schedule schedule;
	struct tasks tasks;
	struct code code;
	struct devices devices;
	struct settings settings;
	struct cpu_info *cpus;
	unsigned int cpu_end, cpu_count, traced_count;
	struct counter_info *counters, *series;
	struct source_info *sources;
	size_t source_count;
	struct named *symbols, *irqs;
	struct info *infos;
	size_t info_count;
	char **notes;
	size_t note_count;
	uint64_t realtime_offset; /* added to a record's time, gives the calendar's */
	bool has_idle_driver;

	bool ended;   /* the collector closed it */
	bool growing; /* the collector is still at work */
	bool app_ended;
	uint64_t app_exit, app_cpu_ns, app_switches;
	uint64_t damaged_places, damaged_bytes;
};

void catalog_add(struct catalog *catalog, const struct pp_record *record);
void catalog_release(struct catalog *catalog);

/* Makes the CPU known if it is "online". */
struct cpu_info *catalog_cpu(struct catalog *catalog, unsigned int cpu, bool online);
struct counter_info *catalog_counter(const struct catalog *catalog, uint64_t id);
/* These give NULL for what is not known. */
const char *catalog_info(const struct catalog *catalog, const char *key);
const char *catalog_symbol(const struct catalog *catalog, uint64_t id);
const char *catalog_irq(const struct catalog *catalog, uint64_t irq);

bool catalog_provides(const struct catalog *catalog, const char *provides);
/* Whether it was imported from a file without this: a word of the "lacks" of powerprof-result(5).
 */
bool catalog_lacks(const struct catalog *catalog, const char *what);
bool catalog_is_complete(const struct catalog *catalog);
bool catalog_state_polls(const struct catalog *catalog, unsigned int cpu, unsigned int state);
/* "buffer" is used for a state without a name. */
const char *catalog_state_name(const struct catalog *catalog, unsigned int cpu, unsigned int state,
			       char buffer[static 16]);

#endif
