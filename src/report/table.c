// SPDX-License-Identifier: GPL-2.0-only
#include "report/table.h"

#include "sdk/hash.h"

struct table_text {
	UT_hash_handle hh;
	char text[];
};

const char *table_intern(struct table *table, const char *text)
{
	struct table_text *entry;
	size_t length;

	if (!text)
		return NULL;
	length = strlen(text);
	HASH_FIND(hh, table->texts, text, length, entry);
	if (!entry) {
		entry = xcalloc(1, sizeof(*entry) + length + 1);
		memcpy(entry->text, text, length + 1);
		HASH_ADD_KEYPTR(hh, table->texts, entry->text, length, entry);
	}
	return entry->text;
}

void table_add_columns(struct table *table, const struct column *columns, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct column *column = APPEND(table->columns, table->column_count);

		*column = columns[i];
		column->name = table_intern(table, column->name);
	}
}

void table_add_row(struct table *table, const union cell *cells)
{
	union cell *row;

	table->cells =
		array_grown(table->cells, table->row_count, table->column_count * sizeof(*cells));
	row = table_row(table, table->row_count++);
	for (size_t i = 0; i < table->column_count; i++) {
		if (table->columns[i].type == COLUMN_TEXT)
			row[i].text = table_intern(table, cells[i].text);
		else
			row[i].number = isfinite(cells[i].number) ? cells[i].number : NAN;
	}
}

void table_keep_rows(struct table *table, const size_t *rows, size_t count)
{
	size_t row_size = table->column_count * sizeof(union cell);
	union cell *cells = xcalloc(count, MAX(row_size, 1));

	for (size_t i = 0; i < count; i++)
		memcpy(cells + i * table->column_count, table_row(table, rows[i]), row_size);
	free(table->cells);
	table->cells = cells;
	table->row_count = count;
}

void table_hide_empty_columns(struct table *table)
{
	for (size_t i = 0; i < table->column_count; i++) {
		size_t row = 0;

		while (row < table->row_count &&
		       cell_is_unknown(&table->columns[i], table_row(table, row)[i]))
			row++;
		if (row && row == table->row_count)
			table->columns[i].flags |= COLUMN_INTERNAL;
	}
}

void table_release(struct table *table)
{
	hash_release(table->texts, free);
	free(table->columns);
	free(table->cells);
	free(table->warning);
	*table = (struct table){ 0 };
}

int table_column(const struct table *table, const char *name)
{
	for (size_t i = 0; i < table->column_count; i++)
		if (streq(table->columns[i].name, name))
			return (int)i;
	return -1;
}

bool cell_is_unknown(const struct column *column, union cell cell)
{
	return column->type == COLUMN_TEXT ? !cell.text : isnan(cell.number);
}

static int decimals_of(const struct column *column, double number, bool exact)
{
	switch (column->type) {
	case COLUMN_SECONDS:
		return exact ? 9 : 4;
	case COLUMN_REAL:
		return exact ? 6 : column->decimals;
	case COLUMN_MIXED:
		return exact ? (fabs(number) < 1e7 ? 9 : 6) : fabs(number) < 1 ? 6 : 3;
	default:
		return 0;
	}
}

void format_number(char text[static NUMBER_TEXT_SIZE], const struct column *column, double number,
		   bool exact)
{
	int decimals = decimals_of(column, number, exact);
	char *end;

	if (fabs(number) >= 1e20) {
		snprintf(text, NUMBER_TEXT_SIZE, "%g", number);
		return;
	}
	end = text + snprintf(text, NUMBER_TEXT_SIZE, "%.*f", decimals, number);
	if (decimals && (exact || column->type == COLUMN_MIXED)) {
		while (end[-1] == '0')
			*--end = '\0';
		if (end[-1] == '.')
			*--end = '\0';
	}
	if (text[0] == '-' && !text[strspn(text, "-0.")])
		memmove(text, text + 1, strlen(text));
}
