/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a table as text, CSV or JSON. The caller checks the stream for errors. */
#ifndef REPORT_RENDER_H
#define REPORT_RENDER_H

#include "report/table.h"

struct csv_dialect {
	char delimiter;
	bool decimal_comma;
};

/* Each line starts with "indent". */
void render_text(FILE *out, const struct table *table, const char *indent);
void render_csv(FILE *out, const struct table *table, const struct csv_dialect *dialect);
/* For a table that comes in parts: the line of names, and the rows. */
void render_csv_header(FILE *out, const struct table *table, const struct csv_dialect *dialect);
void render_csv_rows(FILE *out, const struct table *table, const struct csv_dialect *dialect);
void render_json(FILE *out, const struct table *table);

/* A cell as a person reads it. The caller frees it. */
char *cell_text(const struct column *column, union cell cell);
/* The same, and set in if it is in a tree. */
char *table_cell_text(const struct table *table, size_t row, size_t column);

#endif
