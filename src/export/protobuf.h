/* SPDX-License-Identifier: GPL-2.0-only */
/* Encodes protobuf fields straight into a buffer: a trace has hundreds of millions of them. */
#ifndef EXPORT_PROTOBUF_H
#define EXPORT_PROTOBUF_H

#include "record/format.h"
#include "sdk/perfetto_fields.h"

#include <endian.h>

#define LONGEST_VARINT 10UL

struct message {
	uint8_t *bytes;
	size_t size, room;
};

static inline uint8_t *message_reserve(struct message *message, size_t size)
{
	if (message->room - message->size < size) {
		message->room = 2 * (message->size + size);
		message->bytes = xreallocarray(message->bytes, message->room, 1);
	}
	return message->bytes + message->size;
}

static inline uint8_t *encode_varint(uint8_t *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = value | 0x80;
	*at++ = value;
	return at;
}

/* Fields that are encoded already. */
static inline void put_encoded(struct message *message, const void *bytes, size_t size)
{
	if (size)
		memcpy(message_reserve(message, size), bytes, size);
	message->size += size;
}

static inline void put_head(struct message *message, unsigned int field,
			    enum protobuf_wire_type type, uint64_t value)
{
	uint8_t *at =
		encode_varint(message_reserve(message, 2 * LONGEST_VARINT), field << 3 | type);

	message->size = (type == PROTOBUF_FIXED64 ? at : encode_varint(at, value)) - message->bytes;
}

static inline void put_number(struct message *message, unsigned int field, uint64_t value)
{
	put_head(message, field, PROTOBUF_VARINT, value);
}

static inline void put_double(struct message *message, unsigned int field, double value)
{
	uint64_t bits = htole64(double_to_bits(value));

	put_head(message, field, PROTOBUF_FIXED64, 0);
	put_encoded(message, &bits, sizeof(bits));
}

static inline void put_bytes(struct message *message, unsigned int field, const void *bytes,
			     size_t size)
{
	put_head(message, field, PROTOBUF_BYTES, size);
	put_encoded(message, bytes, size);
}

/* Starts a message within this one. Returns what close_nested() needs. */
static inline size_t open_nested(struct message *message, unsigned int field)
{
	put_head(message, field, PROTOBUF_BYTES, 0);
	return message->size;
}

static inline void close_nested(struct message *message, size_t start)
{
	size_t size = message->size - start, more = 0;

	/* One byte was left for the length, which is nearly always enough. */
	for (size_t rest = size >> 7; rest; rest >>= 7)
		more++;
	if (more) {
		message_reserve(message, more);
		memmove(message->bytes + start + more, message->bytes + start, size);
		message->size += more;
	}
	encode_varint(message->bytes + start - 1, size);
}

#endif
