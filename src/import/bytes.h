/* SPDX-License-Identifier: GPL-2.0-only */
/* A stretch of a file in memory, read from its front without ever passing its end. */
#ifndef IMPORT_BYTES_H
#define IMPORT_BYTES_H

#include "sdk/base.h"

#include <ctype.h>

struct bytes {
	const char *at, *end;
};

static inline struct bytes bytes_of(const char *text)
{
	return (struct bytes){ text, text + strlen(text) };
}

static inline size_t bytes_size(struct bytes bytes)
{
	return bytes.end - bytes.at;
}

/* For a few bytes, on the paths where calling memcmp() would take longer than comparing. */
static inline bool same_bytes(const char *a, const char *b, size_t size)
{
	if (size > 2 * sizeof(uint64_t))
		return memcmp(a, b, size) == 0;
	if (size >= sizeof(uint64_t))
		return memcmp(a, b, 8) == 0 && memcmp(a + size - 8, b + size - 8, 8) == 0;
	if (size >= sizeof(uint32_t))
		return memcmp(a, b, 4) == 0 && memcmp(a + size - 4, b + size - 4, 4) == 0;
	return !size || (*a == *b && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
}

static inline bool bytes_start_with(struct bytes bytes, const char *text)
{
	return bytes.at && bytes_size(bytes) >= strlen(text) &&
	       memcmp(bytes.at, text, strlen(text)) == 0;
}

static inline bool bytes_are(struct bytes bytes, const char *text)
{
	return bytes_size(bytes) == strlen(text) && bytes_start_with(bytes, text);
}

/* Moves past "text" if it comes next. */
static inline bool bytes_skip(struct bytes *bytes, const char *text)
{
	bool found = bytes_start_with(*bytes, text);

	if (found)
		bytes->at += strlen(text);
	return found;
}

/* Moves past the first "text", if there is one. */
static inline bool bytes_skip_past(struct bytes *bytes, const char *text)
{
	const char *found =
		bytes->at ? memmem(bytes->at, bytes_size(*bytes), text, strlen(text)) : NULL;

	if (found)
		bytes->at = found + strlen(text);
	return found;
}

/* What comes before the first "stop", or all of it. */
static inline struct bytes bytes_before(struct bytes bytes, char stop)
{
	const char *found = bytes.at ? memchr(bytes.at, stop, bytes_size(bytes)) : NULL;

	return (struct bytes){ bytes.at, found ?: bytes.end };
}

static inline bool bytes_decimal(struct bytes *bytes, uint64_t *value)
{
	const char *start = bytes->at, *at = start;
	uint64_t sum = 0;

	for (; at < bytes->end && (unsigned char)(*at - '0') < 10; at++)
		sum = sum * 10 + (*at - '0');
	bytes->at = at;
	*value = sum;
	/* More digits could have wrapped. */
	return at > start && at - start < 20;
}

static inline uint64_t bytes_hexadecimal(struct bytes *bytes)
{
	uint64_t value = 0;

	for (; bytes->at < bytes->end && isxdigit((unsigned char)*bytes->at); bytes->at++)
		value = value << 4 | ((*bytes->at & 0xf) + (*bytes->at > '9' ? 9 : 0));
	return value;
}

/* A read past the end gives nothing, and leaves "at" NULL, so that one check serves many. */
static inline struct bytes bytes_take(struct bytes *bytes, uint64_t size)
{
	if (size > bytes_size(*bytes) || !bytes->at)
		return *bytes = (struct bytes){ 0 };
	bytes->at += size;
	return (struct bytes){ bytes->at - size, bytes->at };
}

static inline void bytes_copy(struct bytes *bytes, void *value, size_t size)
{
	const char *at = bytes_take(bytes, size).at;

	if (at)
		memcpy(value, at, size);
	else
		memset(value, 0, size);
}

static inline uint32_t bytes_u32(struct bytes *bytes)
{
	uint32_t value;

	bytes_copy(bytes, &value, sizeof(value));
	return value;
}

static inline uint64_t bytes_u64(struct bytes *bytes)
{
	uint64_t value;

	bytes_copy(bytes, &value, sizeof(value));
	return value;
}

/* A text that ends with a NUL, which it moves past. */
static inline struct bytes bytes_string(struct bytes *bytes)
{
	struct bytes text = bytes_before(*bytes, '\0');

	bytes_take(bytes, bytes_size(text) + 1);
	return text;
}

#endif
