// SPDX-License-Identifier: GPL-2.0-only
#include "report/render.h"
#include "report/text.h"

static void write_field(FILE *out, const char *field, bool quote)
{
	if (!quote) {
		fputs(field, out);
		return;
	}
	fputc('"', out);
	for (; *field; field++) {
		if (*field == '"')
			fputc('"', out);
		fputc(*field, out);
	}
	fputc('"', out);
}

/* A spreadsheet runs a cell that starts like this, quoted or not. */
static bool is_formula(const char *text)
{
	char first = text[strspn(text, " \"")];

	return first && strchr("=+-@", first);
}

/* One that expects the other separator splits at that, and takes no notice of the quotes. */
static char *without_formulas(const char *text, char delimiter)
{
	char *safe = xcalloc(2 * strlen(text) + 1, 1), *at = safe;

	for (bool begins = true; *text; *at++ = *text++) {
		if (begins && is_formula(text))
			*at++ = '\'';
		begins = (*text == ',' || *text == ';') && *text != delimiter;
	}
	return safe;
}

static void write_text(FILE *out, const char *text, const struct csv_dialect *dialect)
{
	AUTO_FREE char *printable = text_printable(text, 0);
	AUTO_FREE char *field = without_formulas(printable, dialect->delimiter);

	/* Both separators are quoted always, as a spreadsheet may split on either. */
	write_field(out, field, strpbrk(field, "\",; ") || strchr(field, dialect->delimiter));
}

static void write_number(FILE *out, const struct column *column, double number,
			 const struct csv_dialect *dialect)
{
	char text[NUMBER_TEXT_SIZE], *point;

	format_number(text, column, number, true);
	point = strchr(text, '.');
	if (point && dialect->decimal_comma)
		*point = ',';
	write_field(out, text, strchr(text, dialect->delimiter));
}

void render_csv_header(FILE *out, const struct table *table, const struct csv_dialect *dialect)
{
	for (size_t i = 0; i < table->column_count; i++) {
		if (i)
			fputc(dialect->delimiter, out);
		write_text(out, table->columns[i].name, dialect);
	}
	fputc('\n', out);
}

void render_csv_rows(FILE *out, const struct table *table, const struct csv_dialect *dialect)
{
	for (size_t row = 0; row < table->row_count; row++) {
		for (size_t i = 0; i < table->column_count; i++) {
			const struct column *column = &table->columns[i];
			union cell cell = table_row(table, row)[i];

			if (i)
				fputc(dialect->delimiter, out);
			if (cell_is_unknown(column, cell))
				continue;
			if (column->type == COLUMN_TEXT)
				write_text(out, cell.text, dialect);
			else
				write_number(out, column, cell.number, dialect);
		}
		fputc('\n', out);
	}
}

void render_csv(FILE *out, const struct table *table, const struct csv_dialect *dialect)
{
	render_csv_header(out, table, dialect);
	render_csv_rows(out, table, dialect);
}
