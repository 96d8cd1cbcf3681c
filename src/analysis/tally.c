// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/tally.h"

#include <math.h>

struct sums *tally_at(struct tally *tally, struct tally_key key)
{
	struct tally_entry *entry;

	hash_find(tally->entries, &key, entry);
	if (!entry) {
		entry = xcalloc(1, sizeof(*entry));
		entry->key = key;
		entry->sums.peak = NAN;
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
	hash_release(tally->entries, free);
}
