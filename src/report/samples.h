/* SPDX-License-Identifier: GPL-2.0-only */
/* The code samples of a stretch, each with its frames, CPU time and share of the joules. */
#ifndef REPORT_SAMPLES_H
#define REPORT_SAMPLES_H

#include "report/reports.h"

struct weight {
	double samples, cpu_s, joules; /* "joules" is NAN without a meter */
	double share;		       /* the samples, each weighted by its period */
};

/* What tells groups apart, beside their innermost address. */
struct sample_keys {
	bool thread, cpu, stack;
};

/* What is no key is NULL or 0, and the stack is then any that ends at the address. */
struct sample_group {
	const struct thread *thread;
	unsigned int cpu;
	uint32_t stack;
	struct frame *frames; /* those at the innermost address, and their caller if there is one */
	size_t frame_count;
	struct weight weight;
};

struct samples {
	const struct code *code;
	struct sample_group *groups;
	size_t count;
	struct weight total;
	double baseline_j, unattributed_j; /* the machine's joules that are no thread's */
};

/* Those that a query groups or filters by. */
struct sample_keys sample_keys_of(const struct query *query);
void samples_gather(struct samples *samples, const struct stretch *stretch,
		    struct sample_keys keys);
/* With a group for every thread that has joules, also outside the app or if nothing was sampled. */
void samples_gather_all_joules(struct samples *samples, const struct stretch *stretch,
			       struct sample_keys keys);
/* All of a group's frames, the innermost first; at least one. The caller frees them. */
size_t samples_stack(const struct samples *samples, const struct sample_group *group,
		     struct frame **frames);
void samples_release(struct samples *samples);

static inline void weight_add(struct weight *sum, struct weight part)
{
	*sum = (struct weight){ sum->samples + part.samples, sum->cpu_s + part.cpu_s,
				sum->joules + part.joules, sum->share + part.share };
}

/* Every table of samples starts with the first of these, and ends its own figures with the second.
 */
#define THREAD_COLUMNS                                                       \
	{ .name = "process", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },        \
		{ .name = "pid", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL }, \
		{ .name = "thread", COLUMN_TEXT, .flags = COLUMN_OPTIONAL }, \
		{ .name = "tid", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL }, \
		{ .name = "cgroup", COLUMN_TEXT, .flags = COLUMN_OPTIONAL }, \
		{ .name = "unit", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },   \
	{                                                                    \
		.name = "app", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL      \
	}
#define THREAD_CELLS(thread)                                                                      \
	TEXT(thread_process_name(thread)), NUMBER(thread_pid(thread)), TEXT(thread_name(thread)), \
		NUMBER(thread_tid(thread)), TEXT(thread_cgroup(thread)),                          \
		TEXT(thread_unit(thread)), NUMBER(thread_in_app(thread))

#define WEIGHT_COLUMNS(prefix)                                                       \
	{ .name = prefix "samples", COLUMN_INTEGER, MERGE_SUM },                     \
		{ .name = prefix "cpu_s", COLUMN_SECONDS, MERGE_SUM },               \
		{ .name = prefix "percent", COLUMN_REAL, MERGE_SUM, .decimals = 2 }, \
	{                                                                            \
		.name = prefix "joules", COLUMN_REAL, MERGE_SUM, .decimals = 3       \
	}
#define WEIGHT_CELLS(weight, total)                           \
	NUMBER((weight).samples), NUMBER((weight).cpu_s),     \
		NUMBER(100 * (weight).share / (total).share), \
		NUMBER((weight).joules + 0 * (total).joules)

#endif
