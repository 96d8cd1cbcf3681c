// SPDX-License-Identifier: GPL-2.0-only
/* Tallies add up, so a page that comes back starts empty, and is stored again as one more part. */
#include "analysis/spool.h"

#include "sdk/scratch.h"

#include <errno.h>

#define SLOTS (SPOOL_IN_MEMORY / SPOOL_PAGE)

struct stored_entry {
	uint64_t index;
	struct tally_key key;
	struct sums sums;
};

/* In the file: the part of the same page that was stored before, then the entries. */
struct part {
	off_t offset;
	size_t count;
};

struct slot {
	size_t page;
	struct tally tallies[SPOOL_PAGE];
};

struct spool {
	struct slot slots[SLOTS];
	struct part *last_parts; /* by page */
	size_t page_count;
	FILE *file;
	bool recalling;
	int error;
};

struct spool *spool_new(void)
{
	return xcalloc(1, sizeof(struct spool));
}

static void empty(struct slot *slot)
{
	for (size_t i = 0; i < SPOOL_PAGE; i++)
		tally_release(&slot->tallies[i]);
}

void spool_free(struct spool *spool)
{
	if (!spool)
		return;
	for (size_t i = 0; i < SLOTS; i++)
		empty(&spool->slots[i]);
	close_stream(&spool->file);
	free(spool->last_parts);
	free(spool);
}

static void open_file(struct spool *spool)
{
	spool->file = scratch_open_stream();
	if (!spool->file)
		spool->error = errno;
}

static void store(struct spool *spool, const struct slot *slot)
{
	struct part part = { 0 };

	for (size_t i = 0; i < SPOOL_PAGE; i++)
		part.count += tally_count(&slot->tallies[i]);
	if (part.count && !spool->file && !spool->error)
		open_file(spool);
	if (!part.count || spool->error)
		return;
	while (spool->page_count <= slot->page)
		(void)APPEND(spool->last_parts, spool->page_count);
	part.offset = ftello(spool->file);
	fwrite(&spool->last_parts[slot->page], sizeof(part), 1, spool->file);
	spool->last_parts[slot->page] = part;
	for (size_t i = 0; i < SPOOL_PAGE; i++)
		hash_for_each(entry, slot->tallies[i].entries)
			fwrite(&(struct stored_entry){ i, entry->key, entry->sums },
			       sizeof(struct stored_entry), 1, spool->file);
	if (fflush(spool->file) || ferror(spool->file))
		spool->error = errno;
}

static struct slot *slot_of(struct spool *spool, size_t index)
{
	return &spool->slots[spool->recalling ? 0 : index / SPOOL_PAGE % SLOTS];
}

struct tally *spool_tally(struct spool *spool, size_t index)
{
	struct slot *slot = slot_of(spool, index);

	if (slot->page != index / SPOOL_PAGE) {
		if (!spool->recalling)
			store(spool, slot);
		empty(slot);
		slot->page = index / SPOOL_PAGE;
	}
	return &slot->tallies[index % SPOOL_PAGE];
}

/* Adds a part to the slot, and moves on to the one before it. */
static bool load(FILE *file, struct part *part, struct slot *slot)
{
	size_t count = part->count;
	struct stored_entry entry;

	if (fseeko(file, part->offset, SEEK_SET) || !fread(part, sizeof(*part), 1, file))
		return false;
	for (; count && fread(&entry, sizeof(entry), 1, file); count--)
		sums_add(tally_at(&slot->tallies[entry.index], entry.key), entry.sums);
	return !count;
}

void spool_recall(struct spool *spool, size_t index)
{
	struct slot *slot = &spool->slots[0];
	struct part part = { 0 };

	for (size_t i = 0; !spool->recalling && i < SLOTS; i++) {
		store(spool, &spool->slots[i]);
		empty(&spool->slots[i]);
	}
	spool->recalling = true;
	empty(slot);
	slot->page = index / SPOOL_PAGE;
	if (slot->page < spool->page_count)
		part = spool->last_parts[slot->page];
	while (part.count && !spool->error)
		if (!load(spool->file, &part, slot))
			spool->error = errno ?: EIO;
}

char *spool_error(const struct spool *spool)
{
	return spool->error ? scratch_trouble(spool->error) : NULL;
}
