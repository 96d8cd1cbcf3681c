// SPDX-License-Identifier: GPL-2.0-only
#include "report/row_index.h"

#include "sdk/hash.h"

struct indexed_row {
	UT_hash_handle hh;
	size_t row;
	char key[];
};

static size_t put(struct row_index *index, size_t at, const void *bytes, size_t size)
{
	if (at + size > index->capacity) {
		index->capacity = 2 * (at + size);
		index->scratch = xreallocarray(index->scratch, index->capacity, 1);
	}
	memcpy(index->scratch + at, bytes, size);
	return at + size;
}

/* Writes the keys into the scratch space, and returns their size. */
static size_t pack_keys(struct row_index *index, const union cell *cells)
{
	size_t size = 0;

	for (size_t i = 0; i < index->table->column_count; i++) {
		const struct column *column = &index->table->columns[i];
		bool is_known;

		if (column->merge != MERGE_KEY)
			continue;
		is_known = !cell_is_unknown(column, cells[i]);
		size = put(index, size, &is_known, sizeof(is_known));
		if (is_known && column->type == COLUMN_TEXT)
			size = put(index, size, cells[i].text, strlen(cells[i].text) + 1);
		else if (is_known)
			size = put(index, size, &cells[i].number, sizeof(cells[i].number));
	}
	/* A table without keys has an empty key, which needs an address too. */
	return put(index, size, "", 1);
}

static struct indexed_row *find_packed(const struct row_index *index, size_t size)
{
	struct indexed_row *entry;

	HASH_FIND(hh, index->rows, index->scratch, size, entry);
	return entry;
}

bool row_index_add(struct row_index *index, const union cell *cells, size_t row)
{
	size_t size = pack_keys(index, cells);
	struct indexed_row *entry;

	if (find_packed(index, size))
		return false;
	entry = xcalloc(1, sizeof(*entry) + size);
	entry->row = row;
	memcpy(entry->key, index->scratch, size);
	HASH_ADD_KEYPTR(hh, index->rows, entry->key, size, entry);
	return true;
}

ssize_t row_index_find(struct row_index *index, const union cell *cells)
{
	const struct indexed_row *entry = find_packed(index, pack_keys(index, cells));

	return entry ? (ssize_t)entry->row : -1;
}

void row_index_release(struct row_index *index)
{
	hash_release(index->rows, free);
	free(index->scratch);
}

int *table_map_columns(const struct table *wanted, const struct table *source)
{
	int *map = xcalloc(wanted->column_count, sizeof(*map));

	for (size_t i = 0; i < wanted->column_count; i++)
		map[i] = table_column(source, wanted->columns[i].name);
	return map;
}

void table_pick(const struct table *wanted, const int *map, const union cell *row,
		union cell *cells)
{
	for (size_t i = 0; i < wanted->column_count; i++) {
		if (map[i] >= 0)
			cells[i] = row[map[i]];
		else
			cells[i] = wanted->columns[i].type == COLUMN_TEXT ? TEXT(NULL) : UNKNOWN;
	}
}
