/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a draft's events, in time order, into the records of a run. */
#ifndef IMPORT_REPLAY_H
#define IMPORT_REPLAY_H

#include "import/draft.h"
#include "sdk/trace.h"

struct replay {
	struct draft *draft;
	struct record_sink *sink;
	/* Added to the file's times, as 0 means "none" in a record. */
	uint64_t shift;
	uint64_t begin, end, traced_until;
	uint64_t watermark, events_left; /* until the next may come */

	/* replay_cpus.c */
	struct pp_host host;
	struct pp_trace trace;
	struct replay_cpu *cpus;
	struct pp_waker *slots;
	struct pairs irq_names;
	uint64_t began_asleep, unpaired;
};

void replay_run(struct draft *draft, const char *format, struct record_sink *sink);

/* For the parts of the replay. An instant with no time is at the start. */
void replay_emit(struct replay *replay, struct pp_record record);

/* What the run has, and what the file lacks. */
void describe_run(struct replay *replay, const char *format);
/* What only the replay could tell. */
void describe_oddities(struct replay *replay);

void cpus_begin(struct replay *replay);
void cpus_take(struct replay *replay, const struct event *event, uint64_t time);
/* Records what is still open. Returns the time until which nothing is left out. */
uint64_t cpus_checkpoint(struct replay *replay, uint64_t time);
void cpus_end(struct replay *replay, uint64_t time);

void threads_describe(struct replay *replay, uint32_t tid, uint64_t time);
void threads_take(struct replay *replay, const struct event *event, uint64_t time);

/* Records a thread when it first matters. */
static inline void threads_see(struct replay *replay, uint32_t tid, uint64_t time)
{
	if (tid && !draft_thread(replay->draft, tid)->described)
		threads_describe(replay, tid, time);
}

#endif
