/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows of a CSV file, one at a time, with their line numbers. */
#ifndef IMPORT_POWER_LOG_ROWS_H
#define IMPORT_POWER_LOG_ROWS_H

#include "sdk/base.h"

struct log_row {
	char **cells;
	size_t count; /* up to the last that is not empty */
	uint64_t line;
	bool lacks_line_end;
};

struct log_rows;

/* Starts at the beginning of "file". */
struct log_rows *log_rows_open(FILE *file, char delimiter);
/* The next row that is not empty, until the next call; NULL at the end or on an error. */
const struct log_row *log_rows_next(struct log_rows *rows);
/* Returns NULL, or why the rows ended early. */
char *log_rows_close(struct log_rows *rows);

static inline const char *log_cell(const struct log_row *row, int column)
{
	return column >= 0 && (size_t)column < row->count ? row->cells[column] : "";
}

#endif
