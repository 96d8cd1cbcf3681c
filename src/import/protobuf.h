/* SPDX-License-Identifier: GPL-2.0-only */
/* Walks the fields of a protobuf message in place: most of a trace is skipped, not unpacked. */
#ifndef IMPORT_PROTOBUF_H
#define IMPORT_PROTOBUF_H

#include "import/bytes.h"
#include "sdk/perfetto_fields.h"

struct field {
	struct bytes rest; /* of the message; "at" is NULL once that has proved malformed */
	uint64_t number;
	uint64_t value;	    /* 0 if it has bytes */
	struct bytes bytes; /* no text if it has a value */
};

static inline bool proto_varint(struct bytes *bytes, uint64_t *value)
{
	const char *at = bytes->at;
	uint64_t sum = 0;

	for (int shift = 0; at < bytes->end && shift < 64; shift += 7) {
		sum |= (uint64_t)(*at & 0x7f) << shift;
		if (!(*at++ & 0x80)) {
			bytes->at = at;
			*value = sum;
			return true;
		}
	}
	*bytes = (struct bytes){ 0 };
	*value = 0;
	return false;
}

/* Moves on to the next field. Sets *malformed if that is why there is none. */
static inline __attribute__((always_inline)) bool proto_next(struct field *field, bool *malformed)
{
	uint64_t tag, size;

	if (field->rest.at == field->rest.end)
		return false;
	proto_varint(&field->rest, &tag);
	field->number = tag >> 3;
	field->value = 0;
	field->bytes = (struct bytes){ 0 };
	if ((tag & 7) == PROTOBUF_VARINT)
		proto_varint(&field->rest, &field->value);
	else if ((tag & 7) == PROTOBUF_BYTES && proto_varint(&field->rest, &size))
		field->bytes = bytes_take(&field->rest, size);
	else if ((tag & 7) == PROTOBUF_FIXED64)
		field->value = le64toh(bytes_u64(&field->rest));
	else if ((tag & 7) == PROTOBUF_FIXED32)
		field->value = le32toh(bytes_u32(&field->rest));
	else
		field->number = 0;
	if (field->rest.at && field->number)
		return true;
	*malformed = true;
	return false;
}

#define for_each_field(name, message, malformed) \
	for (struct field name = { .rest = (message) }; proto_next(&(name), malformed);)

#define FLAT_FIELDS 12

/* The last of each low-numbered field of a message. One that it lacks is 0, and no text. */
struct flat {
	uint64_t value[FLAT_FIELDS];
	struct bytes bytes[FLAT_FIELDS];
	unsigned int present; /* a bit each */
};

static inline struct flat proto_flatten(struct bytes message, bool *malformed)
{
	struct flat flat = { 0 };

	for_each_field(field, message, malformed) {
		if (field.number < FLAT_FIELDS) {
			flat.value[field.number] = field.value;
			flat.bytes[field.number] = field.bytes;
			flat.present |= 1U << field.number;
		}
	}
	return flat;
}

#endif
