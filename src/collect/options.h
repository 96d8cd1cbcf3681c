/* SPDX-License-Identifier: GPL-2.0-only */
/* What to collect. Zero or NULL is the default unless a comment says otherwise. */
#ifndef COLLECT_OPTIONS_H
#define COLLECT_OPTIONS_H

#include "collect/relay.h"

#include <powerprof/plugin.h>

struct collect_options {
	unsigned int types;
	const char *type_names;
	const char *result_pattern;
	bool keep_nothing; /* no result: the records go only to an observer */
	uint64_t duration_ns;
	uint64_t interval_ns;
	bool start_paused;
	uint64_t resume_after_ns;
	uint64_t data_limit; /* bytes; 0 is none */
	char **knobs;	     /* NAME=VALUE */
	size_t knob_count;
	char *plugins; /* comma-separated, as is "require" */
	char *require;
	pid_t target_pid;
	const char *target_process;
	const char *target_cgroup;
	const char *finalization; /* "full", "deferred" or "none" */
	const char *run_as;
	char **app;
	bool capture_app_output; /* into the result, as the terminal is taken */
	const struct relay *relay;
};

/* "sleep" alone is there to see idleness, unless the user asks for polling. */
static inline bool wants_quiet(const struct collect_options *options)
{
	return options->types == PP_COLLECT_SLEEP && !options->interval_ns;
}

#endif
