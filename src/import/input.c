// SPDX-License-Identifier: GPL-2.0-only
#include "import/input.h"

#include <errno.h>
#include <sys/stat.h>

/* Small enough to be parsed while it is still in the CPU's cache. */
#define READ_BYTES 65536UL

void input_init(struct input *input, int fd)
{
	struct stat status = { 0 };

	*input = (struct input){ .fd = fd, .capacity = 2 * READ_BYTES };
	input->error = fstat(fd, &status) ? errno : 0;
	input->size = status.st_size;
	input->buffer = xreallocarray(NULL, input->capacity, 1);
	input_seek(input, 0);
}

void input_release(struct input *input)
{
	free(input->buffer);
}

void input_seek(struct input *input, uint64_t offset)
{
	input->held = (struct bytes){ input->buffer, input->buffer };
	input->next = MIN(offset, input->size);
}

bool input_refill(struct input *input, size_t size)
{
	size_t held = bytes_size(input->held);
	size_t wanted = MIN(MAX(size - held, READ_BYTES), input->size - input->next);

	memmove(input->buffer, input->held.at, held);
	if (held + wanted > input->capacity) {
		input->capacity = 2 * (held + wanted);
		input->buffer = xreallocarray(input->buffer, input->capacity, 1);
	}
	while (wanted) {
		ssize_t length = pread(input->fd, input->buffer + held, wanted, (off_t)input->next);

		if (length <= 0) {
			input->error = length ? errno : 0;
			input->size = input->next;
			break;
		}
		input->next += length;
		held += length;
		wanted -= length;
	}
	input->held = (struct bytes){ input->buffer, input->buffer + held };
	return held >= size;
}

struct bytes input_piece(struct input *input, uint64_t offset, uint64_t size)
{
	if (offset < input_place(input) || offset > input->next)
		input_seek(input, offset);
	else
		input->held.at += offset - input_place(input);
	if (offset > input->size || size > MAX_PIECE_BYTES || !input_need(input, size))
		return (struct bytes){ 0 };
	return bytes_take(&input->held, size);
}
