/* SPDX-License-Identifier: GPL-2.0-only */
/* The reports. A new one is a file with its builder, and a line in reports.c. */
#ifndef REPORT_REPORTS_H
#define REPORT_REPORTS_H

#include "report/caveats.h"
#include "report/query.h"
#include "symbols/symbols.h"

#include <regex.h>

/* What a report is built from. One that is not sliced by step or phase has a single stretch. */
struct report_input {
	const struct catalog *catalog;
	const struct stretch *stretches;
	size_t count;
	const struct query *query;
	const struct search *search;
	const regex_t *skip_frames; /* may be NULL */
};

struct report {
	const char *name;
	const char *purpose;
	void (*build)(struct table *table, const struct report_input *input);
	const char *needs; /* what a plugin must provide, or be named, for it to have rows */
	enum slicing slicing;
	bool attributes;
	bool is_of_samples;
	bool may_be_empty; /* no rows is an answer, and no failure */
	/* For people, in place of render_text(); or NULL. */
	void (*print_text)(FILE *out, const struct table *table, const char *indent);
};

extern const struct report reports[];
extern const size_t report_count;

const struct report *report_named(const char *name);
/* The options of a fold that gives this report's stretches, over all of a run. */
struct fold_options report_fold_options(const struct report *report);
/* As report_fold_options(), but the fold tells apart only what this report and query show. */
struct fold_options lean_fold_options(const struct report *report, const struct query *query);
/* Builds the table and runs the query on it. Returns NULL, or what is wrong with the query. */
char *report_run(const struct report *report, const struct report_input *input,
		 struct table *result);
/* What a report of one run lacks and why; with "hints", also what would give more. */
void caveats_of_report(struct caveats *caveats, const struct report *report,
		       const struct report_input *input, const struct table *table, bool hints);

/* Whether its table needs symbols_load() first. */
bool report_shows_code(const struct report *report, const struct query *query);

void build_summary(struct table *table, const struct report_input *input);
void build_wakeups(struct table *table, const struct report_input *input);
void build_processes(struct table *table, const struct report_input *input);
void build_cstates(struct table *table, const struct report_input *input);
void build_pstates(struct table *table, const struct report_input *input);
void build_cpus(struct table *table, const struct report_input *input);
void build_energy(struct table *table, const struct report_input *input);
void build_counters(struct table *table, const struct report_input *input);
void build_timeline(struct table *table, const struct report_input *input);
void build_phases(struct table *table, const struct report_input *input);
void build_achieved(struct table *table, const struct report_input *input);
void build_devices(struct table *table, const struct report_input *input);
void build_wakelocks(struct table *table, const struct report_input *input);
void build_suspend(struct table *table, const struct report_input *input);
void build_hotspots(struct table *table, const struct report_input *input);
void build_top_down(struct table *table, const struct report_input *input);
void build_callstacks(struct table *table, const struct report_input *input);
void build_source(struct table *table, const struct report_input *input);
void build_assembly(struct table *table, const struct report_input *input);
void build_sources(struct table *table, const struct report_input *input);

#endif
