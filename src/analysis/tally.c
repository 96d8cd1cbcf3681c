// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/tally.h"

#include <math.h>

#define LARGEST_BLOCK 256
/* uthash lets a chain grow to 10 before it adds buckets, and walking them was most of a fold. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 6U

/* A tally's entries lie together, however many other tallies come and go meanwhile. */
struct tally_block {
	struct tally_block *previous;
	size_t used, size;
	struct tally_entry entries[];
};

static struct tally_entry *new_entry(struct tally *tally)
{
	struct tally_block *block = tally->blocks;

	if (!block || block->used == block->size) {
		size_t size = MIN(HASH_COUNT(tally->entries) / 2 + 4, LARGEST_BLOCK);

		block = xreallocarray(NULL, 1, sizeof(*block) + size * sizeof(*block->entries));
		*block = (struct tally_block){ tally->blocks, 0, size };
		tally->blocks = block;
	}
	return &block->entries[block->used++];
}

struct sums *tally_at(struct tally *tally, struct tally_key key)
{
	struct tally_entry *entry;

	hash_find(tally->entries, &key, entry);
	if (!entry) {
		entry = new_entry(tally);
		*entry = (struct tally_entry){ .key = key, .sums.peak = NAN };
		hash_add(tally->entries, entry);
	}
	return &entry->sums;
}

struct sums tally_get(const struct tally *tally, struct tally_key key)
{
	struct tally_entry *entry;

	hash_find(tally->entries, &key, entry);
	return entry ? entry->sums : (struct sums){ .peak = NAN };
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
	HASH_CLEAR(hh, tally->entries);
	for (struct tally_block *block; (block = tally->blocks); free(block))
		tally->blocks = block->previous;
}
