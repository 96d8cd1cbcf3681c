/* SPDX-License-Identifier: GPL-2.0-only */
/* Appends records to a recording. After the first failed write it writes nothing more. */
#ifndef RECORD_WRITER_H
#define RECORD_WRITER_H

#include "record/format.h"

struct writer;

/* The writer closes "fd". */
struct writer *writer_new(int fd);
void writer_add(struct writer *writer, const struct pp_record *record);
/* Writes all that is buffered, and notes that nothing before "watermark" is still to come. */
void writer_flush(struct writer *writer, uint64_t watermark);
uint64_t writer_bytes(const struct writer *writer);
/* 0, or the errno of the write that failed. */
int writer_error(const struct writer *writer);
/* Does not flush. Returns as writer_error() does. */
int writer_close(struct writer *writer);

#endif
