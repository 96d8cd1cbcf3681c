/* SPDX-License-Identifier: GPL-2.0-only */
/* The plugins of one collection: lets them compete, and is their host while they run. */
#ifndef COLLECT_SOURCES_H
#define COLLECT_SOURCES_H

#include "collect/counters.h"
#include "collect/loop.h"
#include "collect/options.h"
#include "collect/priority.h"
#include "record/result.h"

struct source {
	struct pp_host host;
	struct pp_plugin plugin;
	struct sources *sources;
	struct watch watch;
	void *library;
	char *name;
	bool preferred;
	bool running;
	enum pp_source_state state;
	char *reason, *remedy;
	size_t first_counter, counter_count;
};

struct sources {
	const struct collect_options *options;
	struct recorder *recorder;
	struct loop *loop; /* NULL only probes, and tries every plugin on its own */
	const struct result *result;
	pid_t *app_pids; /* sources_release() frees them */
	size_t app_pid_count;
	struct counters counters;
	struct source *all; /* the best first */
	size_t count;
	int preferred_cpu;
	char *asked_knobs; /* those that were looked for, with commas between */
	struct priority priority;
};

/* Probes and starts what the options ask for. Returns NULL, or why the run cannot begin. */
char *sources_start(struct sources *sources);
bool sources_provide(const struct sources *sources, const char *what);
void sources_describe(const struct sources *sources);
/* The best sources are read nearest to an edge: last before a window, and first after it. */
void sources_sample(struct sources *sources, const struct pp_moment *moment, bool best_last);
void sources_drain(struct sources *sources, const struct pp_moment *checkpoint);
/* Stops the plugins. What was learnt of them stays until sources_release(). */
void sources_stop(struct sources *sources);
void sources_release(struct sources *sources);

#endif
