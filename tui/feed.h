/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the screen's figures come from: a running session, or a result that is read in steps. */
#ifndef TUI_FEED_H
#define TUI_FEED_H

#include "analysis/trend.h"
#include "collect/session.h"
#include "record/reader.h"

/* One pass over the records. */
struct pass {
	struct fold fold;
	struct trend trend;
	struct record_sink nameless; /* the fold, without threads and causes */
	struct reader *reader;	     /* NULL once it is read to its end */
	struct period period;	     /* that was asked for */
	bool open, only_trend;
};

struct feed {
	struct pass whole;
	struct pass zoomed, exact; /* of a range, finer than the whole can give it */
	const char *result;
	struct session *session;
	bool loading; /* the whole has not yet reached the end of the file */
	uint64_t last_trim;
	size_t swept_size;
	uint64_t revision; /* changes with any figure */
};

void feed_begin_live(struct feed *feed);
/* After each of the session's watermarks. What "shown" points to is kept. */
void feed_tend_live(struct feed *feed, const struct excerpt *shown);
/* Returns NULL, or a message. */
char *feed_open(struct feed *feed, const char *result);
void feed_release(struct feed *feed);

/* Reads for about this long. Returns whether a pass came to its end. */
bool feed_work(struct feed *feed, uint64_t ns);
/* Reads what a growing result has gained. */
void feed_follow(struct feed *feed);
/* How far the pass in hand has come, from 0 to 1; or NAN if there is none. */
double feed_progress(const struct feed *feed);
bool feed_is_growing(const struct feed *feed);

/* The best trend so far for columns of this width. It sets about reading a better one. */
const struct trend *feed_trend(struct feed *feed, struct period period, uint64_t column_ns);
/* A fold in which the period starts and ends on boundaries; NULL while that is being read. */
const struct fold *feed_fold(struct feed *feed, struct period period);

/* The greatest of 1, 2, 5, 10, 20 and so on that is no more than "ns". */
uint64_t round_step(uint64_t ns);

#endif
