/* SPDX-License-Identifier: GPL-2.0-only */
/* A report is a table with typed, named columns. Queries and formats know nothing else. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "sdk/base.h"

#include <math.h>

enum column_type {
	COLUMN_TEXT,
	COLUMN_INTEGER,
	COLUMN_SECONDS,
	COLUMN_REAL,
	COLUMN_MIXED, /* figures of different kinds, each shown with the digits that it needs */
};

/* What becomes of a column when rows are grouped. */
enum column_merge {
	MERGE_KEY, /* it can be grouped by, and is dropped if it is not */
	MERGE_SUM,
	MERGE_MAX,
	MERGE_MEAN,	 /* weighted by its own "weight" column, or else by the table's */
	MERGE_COMMONEST, /* that of the row with the most "weight" */
	MERGE_SAME,	 /* kept where the rows agree */
	MERGE_PERCENT,	 /* the row's share of the table's "percent_of" column */
};

enum {
	COLUMN_OPTIONAL = 1,  /* a key that is shown only when it is grouped by */
	COLUMN_INTERNAL = 2,  /* a key that keeps look-alike rows apart, and is never shown */
	COLUMN_SCOPE = 4,     /* a key within each value of which the percentages add up to 100 */
	COLUMN_ALWAYS = 8,    /* a key whose rows would count twice if they were merged */
	COLUMN_LAST = 16,     /* a key so long that it is shown after the figures */
	COLUMN_INDENTED = 32, /* people see it set in by the column "depth" */
};

struct column {
	const char *name;
	enum column_type type;
	enum column_merge merge;
	unsigned int flags;
	int decimals; /* of COLUMN_REAL in text */
	const char *weight;
};

/* It gives the rows their weights in a mean, and is in no result. */
#define WEIGHT_COLUMN(title)                                                             \
	{                                                                                \
		.name = (title), COLUMN_REAL, .flags = COLUMN_OPTIONAL | COLUMN_INTERNAL \
	}

/* Unknown is NULL in a text column, and NAN in the others. */
union cell {
	const char *text;
	double number;
};

struct table {
	struct column *columns;
	size_t column_count;
	union cell *cells;
	size_t row_count;
	size_t omitted_rows;		 /* by a limit */
	const char *percent_of, *weight; /* columns' names */
	const char *order; /* the default: a column's name, for its largest first; or NULL */
	char *warning;	   /* why it has no rows, or lacks something; the table frees it */
	struct table_text *texts;
};

#define TEXT(value) ((union cell){ .text = (value) })
#define NUMBER(value) ((union cell){ .number = (double)(value) })
#define UNKNOWN NUMBER(NAN)

/* Add every column before the first row. The table copies names and texts. */
void table_add_columns(struct table *table, const struct column *columns, size_t count);
void table_add_row(struct table *table, const union cell *cells);
/* The table's own copy. There is one of each, so equal texts in a table are equal pointers. */
const char *table_intern(struct table *table, const char *text);
/* Keeps only these rows, in this order. No more can be added. */
void table_keep_rows(struct table *table, const size_t *rows, size_t count);
/* Leaves columns that are unknown in every row out of the text format. */
void table_hide_empty_columns(struct table *table);
void table_release(struct table *table);

#define TABLE_ROW(table, ...) table_add_row(table, (const union cell[]){ __VA_ARGS__ })

static inline union cell *table_row(const struct table *table, size_t row)
{
	return table->cells + row * table->column_count;
}

/* The index of a column, or -1. */
int table_column(const struct table *table, const char *name);
bool cell_is_unknown(const struct column *column, union cell cell);

#define NUMBER_TEXT_SIZE 48

/* A known number as text: rounded for people to read, or with all its meaningful digits. */
void format_number(char text[static NUMBER_TEXT_SIZE], const struct column *column, double number,
		   bool exact);

#endif
