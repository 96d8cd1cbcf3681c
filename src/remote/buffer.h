/* SPDX-License-Identifier: GPL-2.0-only */
/* A queue of bytes. A zeroed one is empty. */
#ifndef REMOTE_BUFFER_H
#define REMOTE_BUFFER_H

#include "sdk/base.h"

struct buffer {
	uint8_t *bytes; /* the oldest */
	size_t size;
	uint8_t *memory;
	size_t room;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
/* Forgets the oldest bytes. They stay where they are until the next buffer_add(). */
void buffer_drop(struct buffer *buffer, size_t size);
/* Writes at most "most" bytes, and drops them. Fails if "fd" will never take any more. */
bool buffer_write(struct buffer *buffer, int fd, size_t most);
void buffer_release(struct buffer *buffer);

#endif
