// SPDX-License-Identifier: GPL-2.0-only
#include "remote/buffer.h"

#include <errno.h>

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
	size_t needed = buffer->size + size;

	if (!size)
		return;
	if ((size_t)(buffer->bytes - buffer->memory) + needed > buffer->room) {
		if (buffer->size)
			memmove(buffer->memory, buffer->bytes, buffer->size);
		/* With half to spare, so that each byte is moved only a few times. */
		buffer->room = MAX(buffer->room, needed + buffer->size);
		buffer->bytes = buffer->memory = xreallocarray(buffer->memory, buffer->room, 1);
	}
	memcpy(buffer->bytes + buffer->size, bytes, size);
	buffer->size = needed;
}

void buffer_drop(struct buffer *buffer, size_t size)
{
	buffer->size -= size;
	buffer->bytes = buffer->size ? buffer->bytes + size : buffer->memory;
}

bool buffer_write(struct buffer *buffer, int fd, size_t most)
{
	ssize_t written = buffer->size ? write(fd, buffer->bytes, MIN(buffer->size, most)) : 0;

	if (written > 0)
		buffer_drop(buffer, written);
	return written >= 0 || errno == EAGAIN || errno == EINTR;
}

void buffer_release(struct buffer *buffer)
{
	free(buffer->memory);
	*buffer = (struct buffer){ 0 };
}
