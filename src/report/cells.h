/* SPDX-License-Identifier: GPL-2.0-only */
/* A table's cells by their column's name, which it must have. */
#ifndef REPORT_CELLS_H
#define REPORT_CELLS_H

#include "report/table.h"

static inline const char *table_text(const struct table *table, size_t row, const char *column)
{
	return table_row(table, row)[table_column(table, column)].text;
}

static inline double table_number(const struct table *table, size_t row, const char *column)
{
	return table_row(table, row)[table_column(table, column)].number;
}

#endif
