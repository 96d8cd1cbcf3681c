/* SPDX-License-Identifier: GPL-2.0-only */
/* The analysis: one pass over a recording, in memory that follows its distinct things. */
#ifndef ANALYSIS_FOLD_H
#define ANALYSIS_FOLD_H

#include "analysis/cause.h"
#include "analysis/fold_code.h"
#include "analysis/slices.h"
#include "record/format.h"

struct fold_options {
	enum slicing slicing;
	uint64_t range_from, range_to; /* from the start of the run; "range_to" may be FOREVER */
	uint64_t step;		       /* 0 is the collection's interval */
	bool machine_wide;	       /* tell no CPUs, threads or causes apart */
	bool attribute;		       /* work out whose energy it was */
};

/* How far a CPU's time has been accounted for. A checkpoint's span comes again, only longer. */
struct cpu_progress {
	uint64_t until, run_until;
	uint64_t counted_sleep, counted_run; /* the starts of the last that were counted */
	bool adrift;			     /* records are missing just before the next */
	double unhalted;		     /* the seconds that go with the next cycles */
};

struct fold {
	struct record_sink sink;
	struct fold_options options;
	struct catalog catalog;
	struct slices slices;
	struct cause *causes;
	struct code_progress code;
	struct cpu_progress *cpus;
	unsigned int cpu_end;
	struct attribution *attribution; /* NULL without a meter, or unless asked for */
	uint64_t watermark;
};

/* "horizon" is how far the recording is whole, or FOREVER for one that is still growing. */
void fold_init(struct fold *fold, const struct fold_options *options, uint64_t horizon);
void fold_release(struct fold *fold);
/* Initializes the fold and feeds it a whole result. Returns NULL, or a message. */
char *fold_result(struct fold *fold, const struct fold_options *options, const char *result);

/* For the parts of the fold. */
static inline struct tally_key fold_key(const struct fold *fold, enum tally_kind kind,
					unsigned int cpu, uint32_t index, const void *subject)
{
	return fold->options.machine_wide ? tally_key(kind, 0, index, NULL)
					  : tally_key(kind, cpu, index, subject);
}

struct cpu_progress *fold_cpu(struct fold *fold, unsigned int cpu);
void fold_detail(struct fold *fold, const struct pp_record *record);
void fold_device_use(struct fold *fold, const struct pp_record *record);
void fold_sample(struct fold *fold, const struct pp_record *record);

#endif
