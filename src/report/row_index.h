/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a table's rows by their keys, given as cells that may come from any table. */
#ifndef REPORT_ROW_INDEX_H
#define REPORT_ROW_INDEX_H

#include "report/table.h"

struct row_index {
	const struct table *table;
	struct indexed_row *rows;
	char *scratch;
	size_t capacity;
};

/* "cells" are laid out as a row of the table. Returns whether those keys are new. */
bool row_index_add(struct row_index *index, const union cell *cells, size_t row);
/* Or -1. */
ssize_t row_index_find(struct row_index *index, const union cell *cells);
void row_index_release(struct row_index *index);

/* For each column of "wanted", that of its name in "source", or -1. The caller frees them. */
int *table_map_columns(const struct table *wanted, const struct table *source);
/* Lays a row of the source out as one of "wanted". */
void table_pick(const struct table *wanted, const int *map, const union cell *row,
		union cell *cells);

#endif
