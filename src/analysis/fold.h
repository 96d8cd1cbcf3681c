/* SPDX-License-Identifier: GPL-2.0-only */
/* The analysis: one pass over a recording, in memory that follows its distinct things. */
#ifndef ANALYSIS_FOLD_H
#define ANALYSIS_FOLD_H

#include "analysis/cause.h"
#include "analysis/fold_code.h"
#include "analysis/slices.h"
#include "record/format.h"

/* So many of a tally's entries stay in a processor's cache. */
#define CACHED_ENTRIES 8192

/* For whoever needs more than sums. Each callback is optional. */
struct fold_observer {
	/* Every record, once the fold has taken it. */
	void (*record)(struct fold_observer *observer, const struct pp_record *record);
	/*
	 * A CPU's measured time, in order and exactly once: TALLY_BUSY, TALLY_IDLE or
	 * TALLY_OFFLINE, and after busy time the TALLY_RUN within it. "record" is what told of it.
	 */
	void (*time)(struct fold_observer *observer, enum tally_kind kind,
		     const struct pp_record *record, struct piece piece);
	/* Every record of a sleep. It has a cause if its end counted as a wake-up. */
	void (*sleep)(struct fold_observer *observer, const struct pp_record *sleep,
		      const struct cause *cause);
	void (*watermark)(struct fold_observer *observer, uint64_t time);
};

struct fold_options {
	enum slicing slicing;
	uint64_t range_from, range_to; /* from the start of the run; "range_to" may be FOREVER */
	uint64_t step;		       /* 0 is the collection's interval */
	bool machine_wide;	       /* tell no CPUs, threads or causes apart */
	bool without_tasks;	       /* tell no threads or causes apart */
	bool without_code;	       /* tell no stacks apart, and count no samples of code */
	bool only_sampled_sites;       /* unless threads were traced, samples go by site alone */
	bool tasks_anywhere;	       /* count each thread and cause on CPU 0, wherever it was */
	bool attribute;		       /* work out whose energy it was */
	bool spooled;		       /* keep the slices of SLICE_BY_STEP in a temporary file */
	struct fold_observer *observer;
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
	struct tally reached; /* by kind of record and series: as ns, the end of its last span */
	bool may_batch;	      /* it has one tally, which nobody reads before the end */
	struct tally_batch batch;
};

/* "horizon" is how far the recording is whole, or FOREVER for one that is still growing. */
void fold_init(struct fold *fold, const struct fold_options *options, uint64_t horizon);
void fold_release(struct fold *fold);
/* Initializes the fold and feeds it a whole result. Returns NULL, or a message. */
char *fold_result(struct fold *fold, const struct fold_options *options, const char *result);
/* The same without the measurements. */
char *fold_descriptions(struct fold *fold, const char *result);

/* For the parts of the fold. */
static inline struct tally_key fold_key(const struct fold *fold, enum tally_kind kind,
					unsigned int cpu, uint32_t index, const void *subject)
{
	const struct fold_options *options = &fold->options;

	if (options->machine_wide)
		return tally_key(kind, 0, index, NULL);
	return tally_key(kind, subject && options->tasks_anywhere ? 0 : cpu, index,
			 options->without_tasks ? NULL : subject);
}

static inline void fold_add(struct fold *fold, struct tally *tally, struct tally_key key,
			    uint64_t count, uint64_t ns)
{
	struct tally_batch *batch = &fold->batch;

	if (tally_count(tally) < CACHED_ENTRIES || !fold->may_batch) {
		struct sums *sums = tally_at(tally, key);

		sums->count += count;
		sums->ns += ns;
		return;
	}
	batch->tally = tally;
	batch->items[batch->count++] = (struct tally_addition){ key, count, ns };
	if (batch->count == ARRAY_SIZE(batch->items))
		tally_batch_flush(batch);
}

/* Counts an instant. Returns whether it is in a slice. */
static inline bool fold_count(struct fold *fold, uint64_t time, struct tally_key key)
{
	struct piece piece = { .to = time };

	if (!slices_next(&fold->slices, &piece, time + 1))
		return false;
	fold_add(fold, piece.tally, key, 1, 0);
	return true;
}

static inline void fold_tell_sleep(const struct fold *fold, const struct pp_record *sleep,
				   const struct cause *cause)
{
	struct fold_observer *observer = fold->options.observer;

	if (observer && observer->sleep)
		observer->sleep(observer, sleep, cause);
}

struct cpu_progress *fold_cpu(struct fold *fold, unsigned int cpu);
void fold_detail(struct fold *fold, const struct pp_record *record);
void fold_device_use(struct fold *fold, const struct pp_record *record);
void fold_sample(struct fold *fold, const struct pp_record *record);

#endif
