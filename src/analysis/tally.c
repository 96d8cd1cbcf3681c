// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/tally.h"

#include <math.h>
#include <stddef.h>

#define LARGEST_BLOCK 256
#define FEWEST_SLOTS 16

/* A tally's entries lie together, however many other tallies come and go meanwhile. */
struct tally_block {
	struct tally_block *previous;
	size_t used, size;
	struct tally_entry entries[];
};

static struct tally_entry *new_entry(struct tally *tally)
{
	struct tally_block *block = tally->blocks;
	struct tally_entry **link =
		block ? &block->entries[block->used - 1].hh.next : &tally->entries;

	if (!block || block->used == block->size) {
		size_t size = MIN(tally->count / 2 + 4, LARGEST_BLOCK);

		block = xreallocarray(NULL, 1, sizeof(*block) + size * sizeof(*block->entries));
		*block = (struct tally_block){ tally->blocks, 0, size };
		tally->blocks = block;
	}
	tally->count++;
	*link = &block->entries[block->used++];
	return *link;
}

static inline uint32_t first_place(const struct tally *tally, struct tally_key key)
{
	return hash_bytes(&key, sizeof(key)) & (tally->slot_count - 1);
}

/* The key's slot, or the empty one that it would take. */
static inline struct tally_entry **slot_of(const struct tally *tally, struct tally_key key)
{
	uint32_t mask = tally->slot_count - 1, at = first_place(tally, key);

	while (tally->slots[at] && memcmp(&tally->slots[at]->key, &key, sizeof(key)) != 0)
		at = (at + 1) & mask;
	return &tally->slots[at];
}

static void grow(struct tally *tally)
{
	tally->slot_count = MAX(2 * tally->slot_count, FEWEST_SLOTS);
	free(tally->slots);
	tally->slots = xcalloc(tally->slot_count, sizeof(struct tally_entry *));
	hash_for_each(entry, tally->entries)
		*slot_of(tally, entry->key) = entry;
}

struct sums *tally_at(struct tally *tally, struct tally_key key)
{
	struct tally_entry **slot;

	if (2 * tally->count >= tally->slot_count)
		grow(tally);
	slot = slot_of(tally, key);
	if (!*slot) {
		*slot = new_entry(tally);
		**slot = (struct tally_entry){ .key = key, .sums.peak = NAN };
	}
	return &(*slot)->sums;
}

struct sums tally_get(const struct tally *tally, struct tally_key key)
{
	const struct tally_entry *entry = tally->slots ? *slot_of(tally, key) : NULL;

	return entry ? entry->sums : (struct sums){ .peak = NAN };
}

void tally_batch_flush(struct tally_batch *batch)
{
	struct tally *tally = batch->tally;

	for (size_t i = 0; i < batch->count; i++)
		__builtin_prefetch(&tally->slots[first_place(tally, batch->items[i].key)]);
	for (size_t i = 0; i < batch->count; i++) {
		const char *entry = (char *)tally->slots[first_place(tally, batch->items[i].key)];

		/* It may lie across two lines. */
		if (entry) {
			__builtin_prefetch(entry);
			__builtin_prefetch(entry + offsetof(struct tally_entry, sums.ns));
		}
	}
	for (size_t i = 0; i < batch->count; i++) {
		struct sums *sums = tally_at(tally, batch->items[i].key);

		sums->count += batch->items[i].count;
		sums->ns += batch->items[i].ns;
	}
	batch->count = 0;
}

void sums_add(struct sums *sums, struct sums other)
{
	sums->count += other.count;
	sums->ns += other.ns;
	sums->value += other.value;
	sums->peak = fmax(sums->peak, other.peak);
}

void tally_add(struct tally *tally, const struct tally *other)
{
	hash_for_each(entry, other->entries)
		sums_add(tally_at(tally, entry->key), entry->sums);
}

void tally_release(struct tally *tally)
{
	free(tally->slots);
	for (struct tally_block *block; (block = tally->blocks); free(block))
		tally->blocks = block->previous;
	*tally = (struct tally){ 0 };
}
