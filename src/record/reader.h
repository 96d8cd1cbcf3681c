/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a recording chunk by chunk, past damage, also while it is being written. */
#ifndef RECORD_READER_H
#define RECORD_READER_H

#include "record/format.h"

struct reader;

/* Returns NULL with a message in *error, which the caller frees. */
struct reader *reader_open(const char *result, char **error);
/* The same, for another file in the result that is made of chunks. */
struct reader *reader_open_file(const char *result, const char *name, char **error);
void reader_close(struct reader *reader);

/* The last watermark in the file when it was opened: what lies beyond is only partly there. */
uint64_t reader_horizon(const struct reader *reader);
/* Feeds one chunk to the sink. Returns false when no whole chunk is left, for now. */
bool reader_step(struct reader *reader, struct record_sink *sink);
/* How much has been read, from 0 to 1. */
double reader_progress(const struct reader *reader);
/* Whether a collector still has the file open. */
bool reader_is_live(const struct reader *reader);

#endif
