/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives each distinct text, or pair of numbers, a small number of its own, from 1. */
#ifndef IMPORT_INTERN_H
#define IMPORT_INTERN_H

#include "import/bytes.h"

struct texts {
	struct text *table;
	const char **by_id;
	uint32_t count;
};

/* It ends at a NUL, or where a result would cut it. No text at all is 0. */
uint32_t texts_intern(struct texts *texts, struct bytes bytes);
/* For bytes that are no text. */
uint32_t texts_intern_whole(struct texts *texts, struct bytes bytes);
void texts_release(struct texts *texts);

/* NULL for 0. */
static inline const char *texts_get(const struct texts *texts, uint32_t id)
{
	return id ? texts->by_id[id - 1] : NULL;
}

/* Call chains make millions of these, so they take a quarter of what uthash would. */
struct pairs {
	struct pair {
		uint64_t first;
		uint32_t second;
		uint32_t value; /* the caller's, and 0 in a new pair */
	} * by_id;
	uint32_t *slots;
	uint32_t count, mask;
};

uint32_t pairs_intern(struct pairs *pairs, uint64_t first, uint32_t second);
/* 0 if it is not there. */
uint32_t pairs_find(const struct pairs *pairs, uint64_t first, uint32_t second);
void pairs_release(struct pairs *pairs);

/* It lasts until the next pair is added. */
static inline struct pair *pairs_get(const struct pairs *pairs, uint32_t id)
{
	return &pairs->by_id[id - 1];
}

static inline uint32_t *pairs_value(struct pairs *pairs, uint64_t first, uint32_t second)
{
	uint32_t id = pairs_intern(pairs, first, second);

	return &pairs_get(pairs, id)->value;
}

/* 0 if it is not there. */
static inline uint32_t pairs_lookup(const struct pairs *pairs, uint64_t first, uint32_t second)
{
	uint32_t id = pairs_find(pairs, first, second);

	return id ? pairs_get(pairs, id)->value : 0;
}

#endif
