// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/rows.h"

#include <csv.h>
#include <errno.h>
#include <inttypes.h>

#define MAX_ROW_BYTES (256UL * 1024)
#define MAX_CELLS 16384
#define BUFFER_BYTES 65536
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct log_rows {
	struct log_row row;
	FILE *file;
	struct csv_parser parser;
	char *error;
	uint64_t line;
	bool row_ended, file_ended, after_return;
	size_t cell_count, text_used;
	char *at, *end;
	char *cells[MAX_CELLS];
	char buffer[BUFFER_BYTES + 1];
	char text[MAX_ROW_BYTES + BUFFER_BYTES + 1];
};

static void refuse(struct log_rows *rows, const char *why)
{
	rows->error = rows->error ?: xasprintf("line %" PRIu64 ": %s", rows->row.line, why);
}

static void take_cell(void *text, size_t length, void *context)
{
	struct log_rows *rows = context;
	char *cell = rows->text + rows->text_used;

	if (rows->cell_count == MAX_CELLS) {
		refuse(rows, "it has over 16384 cells");
		return;
	}
	rows->cells[rows->cell_count++] = cell;
	rows->text_used += length + 1;
	cell[length] = '\0';
	if (!length)
		return;
	memcpy(cell, text, length);
	rows->row.count = rows->cell_count;
}

static void end_row(__attribute__((unused)) int terminator, void *context)
{
	((struct log_rows *)context)->row_ended = true;
}

static bool refill(struct log_rows *rows)
{
	size_t length = fread(rows->buffer, 1, BUFFER_BYTES, rows->file);

	rows->at = rows->buffer;
	rows->end = rows->buffer + length;
	*rows->end = '\0';
	if (ferror(rows->file))
		refuse(rows, strerror(errno));
	return length;
}

struct log_rows *log_rows_open(FILE *file, char delimiter)
{
	struct log_rows *rows = xcalloc(1, sizeof(*rows));

	rows->file = file;
	rows->row.cells = rows->cells;
	rows->line = rows->row.line = 1;
	csv_init(&rows->parser, CSV_STRICT_FINI);
	csv_set_delim(&rows->parser, delimiter);
	csv_set_blk_size(&rows->parser, BUFFER_BYTES);
	rewind(file);
	if (refill(rows) && starts_with(rows->at, BYTE_ORDER_MARK))
		rows->at += strlen(BYTE_ORDER_MARK);
	return rows;
}

static void end_file(struct log_rows *rows)
{
	rows->file_ended = rows->row.lacks_line_end = true;
	csv_set_opts(&rows->parser, CSV_STRICT | CSV_STRICT_FINI);
	if (csv_fini(&rows->parser, take_cell, end_row, rows))
		refuse(rows, "a quote is never closed");
}

/* libcsv counts no lines, so it gets one at a time. */
static void feed_line(struct log_rows *rows)
{
	size_t length = strcspn(rows->at, "\r\n");
	char last = rows->at[length];

	if (!last && rows->at + length < rows->end)
		refuse(rows, "it has a zero byte, so the file is damaged or is no text");
	rows->line += last == '\r' || (last == '\n' && (length || !rows->after_return));
	rows->after_return = last == '\r';
	length += last != '\0';
	if (csv_parse(&rows->parser, rows->at, length, take_cell, end_row, rows) != length)
		refuse(rows, csv_strerror(csv_error(&rows->parser)));
	rows->at += length;
	if (rows->text_used + rows->parser.entry_pos > MAX_ROW_BYTES)
		refuse(rows, "the row is over 256 KiB, or a quote is never closed");
}

const struct log_row *log_rows_next(struct log_rows *rows)
{
	rows->row.count = rows->cell_count = rows->text_used = 0;
	while (!rows->error && !rows->file_ended) {
		if (!rows->cell_count && !rows->parser.entry_pos)
			rows->row.line = rows->line;
		rows->row_ended = false;
		if (rows->at < rows->end || refill(rows))
			feed_line(rows);
		else
			end_file(rows);
		if (rows->row_ended && rows->row.count && !rows->error)
			return &rows->row;
		if (rows->row_ended)
			rows->cell_count = rows->text_used = 0;
	}
	return NULL;
}

char *log_rows_close(struct log_rows *rows)
{
	char *error = rows->error;

	csv_free(&rows->parser);
	free(rows);
	return error;
}
