/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a collection's records go: to the result, to an observer, or both. */
#ifndef COLLECT_RECORDER_H
#define COLLECT_RECORDER_H

#include "record/writer.h"

struct recorder {
	struct writer *writer;
	struct record_sink *observer;
	bool drop_detail; /* while paused, and past the data limit */
};

/* A record without a time gets the present one. */
void recorder_emit(struct recorder *recorder, const struct pp_record *record);
void recorder_info(struct recorder *recorder, const char *key, const char *value);
void recorder_flush(struct recorder *recorder, uint64_t watermark);

#endif
