/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a file through a small window. */
#ifndef IMPORT_INPUT_H
#define IMPORT_INPUT_H

#include "import/bytes.h"

/* The most that one packet, record or section may hold. */
#define MAX_PIECE_BYTES (32U << 20)

struct input {
	int fd;
	struct bytes held; /* read and not yet used */
	uint64_t next;	   /* the offset that follows what is held */
	uint64_t size;	   /* of the file; reading stops there */
	char *buffer;
	size_t capacity;
	int error;
};

void input_init(struct input *input, int fd);
void input_release(struct input *input);
bool input_refill(struct input *input, size_t size);
void input_seek(struct input *input, uint64_t offset);

/* Whether "size" bytes are held, after reading more if need be, which moves them. */
static inline bool input_need(struct input *input, size_t size)
{
	return bytes_size(input->held) >= size || input_refill(input, size);
}

/* The offset of the first byte that is held. */
static inline uint64_t input_place(const struct input *input)
{
	return input->next - bytes_size(input->held);
}

/* Its "at" is NULL if the file ends first, or if it is over MAX_PIECE_BYTES. */
struct bytes input_piece(struct input *input, uint64_t offset, uint64_t size);

#endif
