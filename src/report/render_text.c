// SPDX-License-Identifier: GPL-2.0-only
#include "report/render.h"
#include "report/text.h"

char *cell_text(const struct column *column, union cell cell)
{
	char number[NUMBER_TEXT_SIZE];

	if (cell_is_unknown(column, cell))
		return xstrdup(column->type == COLUMN_MIXED ? "unavailable" : "-");
	if (column->type == COLUMN_TEXT)
		return text_printable(cell.text, 0);
	format_number(number, column, cell.number, false);
	return xstrdup(number);
}

char *table_cell_text(const struct table *table, size_t row, size_t column)
{
	AUTO_FREE char *text = cell_text(&table->columns[column], table_row(table, row)[column]);
	int depth =
		table->columns[column].flags & COLUMN_INDENTED ? table_column(table, "depth") : -1;

	return xasprintf("%*s%s", depth < 0 ? 0 : (int)table_row(table, row)[depth].number, "",
			 text);
}

/* Line 0 is the heading. */
static char *text_at(const struct table *table, size_t line, size_t column)
{
	if (!line)
		return text_printable(table->columns[column].name, 0);
	return table_cell_text(table, line - 1, column);
}

void render_text(FILE *out, const struct table *table, const char *indent)
{
	AUTO_FREE size_t *widths = xcalloc(table->column_count, sizeof(*widths));

	for (size_t line = 0; line <= table->row_count; line++) {
		for (size_t i = 0; i < table->column_count; i++) {
			AUTO_FREE char *text = text_at(table, line, i);
			size_t width = text_width(text);

			widths[i] = MAX(widths[i], width);
		}
	}
	for (size_t line = 0; line <= table->row_count; line++) {
		/* Owed until something follows, so that no line ends in spaces. */
		size_t spaces = 0;

		fputs(indent, out);
		for (size_t i = 0; i < table->column_count; i++) {
			AUTO_FREE char *text = text_at(table, line, i);
			size_t padding = widths[i] - text_width(text);
			bool left = table->columns[i].type == COLUMN_TEXT;

			if (table->columns[i].flags & COLUMN_INTERNAL)
				continue;
			fprintf(out, "%*s%s", (int)(spaces + (left ? 0 : padding)), "", text);
			spaces = 2 + (left ? padding : 0);
		}
		fputc('\n', out);
	}
	if (table->omitted_rows)
		fprintf(out, "%s(%zu more)\n", indent, table->omitted_rows);
}
