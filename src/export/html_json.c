// SPDX-License-Identifier: GPL-2.0-only
#include "export/html.h"
#include "report/text.h"

#define LONGEST_TEXT 1000
#define LONGEST_COLUMN_NAME 64
/* What follows a table's rows: a sum for each column, and its note. */
#define TAIL_BYTES(columns) (100 + (long)(columns)*NUMBER_TEXT_SIZE)

static size_t start_of_character(const char *text, size_t at)
{
	for (int back = 0; back < 3 && (text[at] & 0xc0) == 0x80; back++)
		at--;
	return at;
}

/* From the middle, as a column's name ends with its unit. */
static char *shortened(const char *text, size_t longest)
{
	size_t length = strlen(text);

	if (length <= longest)
		return xstrdup(text);
	return xasprintf("%.*s…%s", (int)start_of_character(text, longest / 2), text,
			 text + start_of_character(text, length - longest / 2));
}

static void put_cut(FILE *out, const char *text, size_t longest)
{
	AUTO_FREE char *cut = shortened(text, longest), *printable = text_printable(cut, 0);

	fputc('"', out);
	for (const char *at = printable; *at; at++) {
		if (*at == '<')
			fputs("\\u003c", out);
		else if (*at == '"' || *at == '\\')
			fprintf(out, "\\%c", *at);
		else
			fputc(*at, out);
	}
	fputc('"', out);
}

void json_text(FILE *out, const char *text)
{
	if (text)
		put_cut(out, text, LONGEST_TEXT);
	else
		fputs("null", out);
}

bool json_keep(FILE *out, long element, long limit)
{
	if (ftell(out) <= limit)
		return true;
	fseek(out, element, SEEK_SET);
	return false;
}

static void put_cell(FILE *out, const struct column *column, union cell cell)
{
	char number[NUMBER_TEXT_SIZE];

	if (cell_is_unknown(column, cell)) {
		fputs("null", out);
	} else if (column->type == COLUMN_TEXT) {
		json_text(out, cell.text);
	} else if (column->type == COLUMN_REAL) {
		/* Short, but with the three decimals that a table shows. */
		fprintf(out, "%.*g", fabs(cell.number) >= 1e3 && fabs(cell.number) < 1e8 ? 11 : 7,
			cell.number);
	} else {
		format_number(number, column, cell.number, true);
		fputs(number, out);
	}
}

static void put_columns(FILE *out, const struct table *table, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct column *column = &table->columns[i];
		int decimals = column->type == COLUMN_SECONDS ? 4 : column->decimals;

		fputs(i ? ",{\"name\":" : "{\"name\":", out);
		put_cut(out, column->name, LONGEST_COLUMN_NAME);
		if (column->type == COLUMN_TEXT)
			fputs(",\"text\":true", out);
		else if (column->type != COLUMN_MIXED)
			fprintf(out, ",\"decimals\":%d", decimals);
		fputs(column->merge == MERGE_KEY ? ",\"key\":true}" : "}", out);
	}
}

static void put_rest(FILE *out, const struct table *table, size_t columns, size_t first_row)
{
	for (size_t i = 0; i < columns; i++) {
		const struct column *column = &table->columns[i];
		double sum = NAN;

		for (size_t row = first_row; column->merge == MERGE_SUM && row < table->row_count;
		     row++)
			if (!isnan(table_row(table, row)[i].number))
				sum = (isnan(sum) ? 0 : sum) + table_row(table, row)[i].number;
		fputs(i ? "," : "", out);
		put_cell(out, column, column->type == COLUMN_TEXT ? TEXT(NULL) : NUMBER(sum));
	}
}

void json_table(FILE *out, const char *name, const struct table *table, long limit)
{
	size_t columns = MIN(table->column_count, MOST_COLUMNS), row = 0;

	fprintf(out, "{\"name\":\"%s\",\"note\":", name);
	json_text(out, table->warning);
	fputs(",\"columns\":[", out);
	put_columns(out, table, columns);
	fputs("],\"rows\":[", out);
	for (; row < table->row_count; row++) {
		long start = ftell(out);

		for (size_t i = 0; i < columns; i++) {
			fputs(i ? "," : row ? ",\n[" : "\n[", out);
			put_cell(out, &table->columns[i], table_row(table, row)[i]);
		}
		fputc(']', out);
		if (!json_keep(out, start, limit - TAIL_BYTES(columns)))
			break;
	}
	fprintf(out, "],\"omitted_columns\":%zu,\"omitted\":%zu,\"rest\":[",
		table->column_count - columns, table->row_count - row);
	put_rest(out, table, columns, row);
	fputs("]}", out);
}
