// SPDX-License-Identifier: GPL-2.0-only
#include "report/narrow.h"

#include "report/render.h"
#include "report/text.h"

#define GUTTER 2
#define CUT ".."

static size_t widest_cell(const struct table *table, size_t column)
{
	size_t widest = strlen(table->columns[column].name);

	for (size_t row = 0; row < table->row_count; row++) {
		AUTO_FREE char *text = table_cell_text(table, row, column);

		widest = MAX(widest, text_width(text));
	}
	return widest;
}

static size_t line_width(const struct table *table, const size_t *widths)
{
	size_t width = 0;

	for (size_t i = 0; i < table->column_count; i++)
		if (!(table->columns[i].flags & COLUMN_INTERNAL))
			width += (width ? GUTTER : 0) + widths[i];
	return width;
}

/* Takes one character off the widest column of text. Returns whether there was any to take. */
static bool shrink_widest(const struct table *table, size_t *widths)
{
	size_t *widest = NULL;

	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];

		if (column->type == COLUMN_TEXT && !(column->flags & COLUMN_INTERNAL) &&
		    widths[i] > strlen(column->name) && (!widest || widths[i] > *widest))
			widest = &widths[i];
	}
	if (widest)
		--*widest;
	return widest;
}

static bool is_within_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* Both ends tell: a name's start, and a line's or an interrupt's number. */
static char *shortened(const char *whole, size_t width)
{
	AUTO_FREE char *text = text_printable(whole, 0);
	size_t length = strlen(text), head, tail;

	if (text_width(text) <= width)
		return xstrdup(text);
	/* By bytes, as no character is wider than it is long. */
	width -= strlen(CUT);
	head = width - width / 2;
	tail = length - width / 2;
	while (is_within_character(text[head]))
		head--;
	while (is_within_character(text[tail]))
		tail++;
	return xasprintf("%.*s" CUT "%s", (int)head, text, text + tail);
}

static void cut_cells(struct table *table, const size_t *widths)
{
	AUTO_FREE union cell *cells = xcalloc(table->column_count, sizeof(*cells));
	struct table cut = { .omitted_rows = table->omitted_rows };

	table_add_columns(&cut, table->columns, table->column_count);
	for (size_t row = 0; row < table->row_count; row++) {
		memcpy(cells, table_row(table, row), table->column_count * sizeof(*cells));
		for (size_t i = 0; i < table->column_count; i++)
			if (table->columns[i].type == COLUMN_TEXT && cells[i].text)
				cells[i].text = shortened(cells[i].text, widths[i]);
		table_add_row(&cut, cells);
		for (size_t i = 0; i < table->column_count; i++)
			if (table->columns[i].type == COLUMN_TEXT)
				free((char *)cells[i].text);
	}
	table_release(table);
	*table = cut;
}

void table_narrow(struct table *table, size_t width, const char *spare)
{
	AUTO_FREE size_t *widths = xcalloc(table->column_count, sizeof(*widths));
	AUTO_FREE char *names = xstrdup(spare);

	for (size_t i = 0; i < table->column_count; i++)
		widths[i] = widest_cell(table, i);
	for (char *rest = names; rest && line_width(table, widths) > width;) {
		int column = table_column(table, strsep(&rest, ","));

		if (column >= 0)
			table->columns[column].flags |= COLUMN_INTERNAL;
	}
	while (line_width(table, widths) > width && shrink_widest(table, widths))
		continue;
	cut_cells(table, widths);
}
