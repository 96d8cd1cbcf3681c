// SPDX-License-Identifier: GPL-2.0-only
#include "import/intern.h"

#include "record/format.h"
#include "sdk/hash.h"

#define FIRST_SLOTS 64

struct text {
	UT_hash_handle hh;
	uint32_t id;
	char key[];
};

uint32_t texts_intern_whole(struct texts *texts, struct bytes bytes)
{
	size_t size = bytes_size(bytes);
	struct text *text;

	HASH_FIND(hh, texts->table, bytes.at, size, text);
	if (!text) {
		text = xcalloc(1, sizeof(*text) + size + 1);
		memcpy(text->key, bytes.at, size);
		HASH_ADD(hh, texts->table, key, size, text);
		*APPEND(texts->by_id, texts->count) = text->key;
		text->id = texts->count;
	}
	return text->id;
}

uint32_t texts_intern(struct texts *texts, struct bytes bytes)
{
	if (!bytes.at)
		return 0;
	bytes.end = bytes.at + strnlen(bytes.at, MIN(bytes_size(bytes), MAX_TEXT_BYTES));
	return texts_intern_whole(texts, bytes);
}

void texts_release(struct texts *texts)
{
	hash_release(texts->table, free);
	free(texts->by_id);
}

/* The slot that has the pair's id, or the empty one where it belongs. */
static inline uint32_t *slot_of(const struct pairs *pairs, uint64_t first, uint32_t second)
{
	const uint64_t key[] = { first, second };

	for (uint32_t at = hash_bytes(key, sizeof(key));; at++) {
		uint32_t *slot = &pairs->slots[at & pairs->mask];

		if (!*slot || (pairs_get(pairs, *slot)->first == first &&
			       pairs_get(pairs, *slot)->second == second))
			return slot;
	}
}

static void grow(struct pairs *pairs)
{
	pairs->mask = pairs->mask ? 2 * pairs->mask + 1 : FIRST_SLOTS - 1;
	free(pairs->slots);
	pairs->slots = xcalloc((size_t)pairs->mask + 1, sizeof(*pairs->slots));
	for (uint32_t i = 0; i < pairs->count; i++)
		*slot_of(pairs, pairs->by_id[i].first, pairs->by_id[i].second) = i + 1;
}

uint32_t pairs_intern(struct pairs *pairs, uint64_t first, uint32_t second)
{
	uint32_t *slot;

	if (pairs->count >= pairs->mask / 2)
		grow(pairs);
	slot = slot_of(pairs, first, second);
	if (!*slot) {
		*APPEND(pairs->by_id, pairs->count) = (struct pair){ first, second, 0 };
		*slot = pairs->count;
	}
	return *slot;
}

uint32_t pairs_find(const struct pairs *pairs, uint64_t first, uint32_t second)
{
	return pairs->count ? *slot_of(pairs, first, second) : 0;
}

void pairs_release(struct pairs *pairs)
{
	free(pairs->by_id);
	free(pairs->slots);
}
