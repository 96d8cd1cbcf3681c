// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/layout.h"

#include "import/power_log/columns.h"
#include "import/power_log/number.h"

/* A header must be among this many rows, and this many cells. */
#define HEAD_ROWS 200
#define HEAD_CELLS 100000
#define UNKNOWN_FORMAT                                                                          \
	"it is in no known format: not ftrace text, trace.dat, a Perfetto trace or perf.data, " \
	"nor CSV with a column of times and one of power or energy"

/* The most telling of the guesses that failed. */
struct search {
	struct log_layout *layout;
	const struct log_options *options;
	enum log_match best;
	char *why;
};

static bool try_table(struct search *search, const struct log_table *table)
{
	char *why = NULL;
	enum log_match match = log_columns_choose(search->layout, table, search->options, &why);

	if (match > search->best) {
		search->best = match;
		set_text(&search->why, why);
	}
	free(why);
	search->layout->first_line = table->first->line;
	search->layout->width = MAX(table->names.count, table->units.count);
	return match >= MATCH_AMBIGUOUS;
}

static bool is_number_like(const char *cell)
{
	return is_digit(cell[*cell == '-' || *cell == '+']);
}

/* "Time,03-03-2021 00:18:25.994,Watts,3.85,...", twice in a row. */
static bool try_labelled(struct search *search, const struct log_row *before,
			 const struct log_row *row)
{
	AUTO_FREE char **names = xcalloc(before->count + 1, sizeof(*names));
	struct log_table table = { .names = { names, before->count }, .first = before };

	if (before->count < 4 || log_heading(log_cell(row, 0)).quantity != LOG_TIME)
		return false;
	for (int i = 0; i < 4; i++)
		if (i % 2 ? !is_number_like(log_cell(row, i))
			  : !streq(log_cell(row, i), log_cell(before, i)))
			return false;
	for (size_t i = 0; i < before->count; i++)
		names[i] = i % 2 ? before->cells[i - 1] : "";
	search->layout->is_labelled = try_table(search, &table);
	search->layout->width = 0;
	return search->layout->is_labelled;
}

static bool has_numbers(const struct log_row *row)
{
	for (size_t i = 0; i < row->count; i++)
		if (is_number_like(row->cells[i]))
			return true;
	return false;
}

static bool has_unit_below_name(const struct log_table *table)
{
	for (size_t i = 0; i < table->units.count; i++)
		if (log_unit(table->units.cells[i]).quantity > LOG_TIME &&
		    *log_cell(&table->names, (int)i))
			return true;
	return false;
}

static bool is_row_of_names(const struct log_row *row)
{
	size_t words = 0;

	for (size_t i = 0; i < row->count; i++)
		words += *row->cells[i] && !is_number_like(row->cells[i]);
	return row->count > 1 && 2 * words >= row->count;
}

static bool try_as_first(struct search *search, const struct log_row *above,
			 const struct log_row *before, const struct log_row *row)
{
	struct log_table one_row = { .first = row }, two_rows = { *above, *before, row };
	bool may_be_two = is_row_of_names(above) && !has_numbers(before);

	if (is_row_of_names(before))
		one_row.names = *before;
	return try_labelled(search, before, row) ||
	       (may_be_two && has_unit_below_name(&two_rows) && try_table(search, &two_rows)) ||
	       try_table(search, &one_row) || (may_be_two && try_table(search, &two_rows));
}

static void release_row(struct log_row *row)
{
	for (size_t i = 0; i < row->count; i++)
		free(row->cells[i]);
	free(row->cells);
}

static struct log_row copy_row(const struct log_row *row)
{
	struct log_row copy = *row;

	copy.cells = xcalloc(row->count, sizeof(*copy.cells));
	for (size_t i = 0; i < row->count; i++)
		copy.cells[i] = xstrdup(row->cells[i]);
	return copy;
}

static bool is_header(const struct log_row *row)
{
	unsigned int quantities = 0;

	for (size_t i = 0; i < row->count; i++)
		quantities |= 1U << MIN(log_heading(row->cells[i]).quantity, LOG_POWER);
	return quantities >> LOG_TIME & 1 && quantities >> LOG_POWER & 1 && is_row_of_names(row);
}

static bool try_delimiter(struct search *search, FILE *file, char delimiter)
{
	struct log_rows *rows = log_rows_open(file, delimiter);
	struct log_row above = { 0 }, before = { 0 };
	const struct log_row *row = NULL;
	size_t count = 0, cells = 0;
	bool found = false;
	char *error;

	search->layout->delimiter = delimiter;
	while (!found && count++ < HEAD_ROWS && cells < HEAD_CELLS && (row = log_rows_next(rows))) {
		found = try_as_first(search, &above, &before, row);
		cells += row->count;
		release_row(&above);
		above = before;
		before = copy_row(row);
	}
	error = log_rows_close(rows);
	if (!row && !search->best && is_header(&before))
		set_text(&search->why, error ?: "it has a header, and no readings");
	else if (count == 1 && !row && !error)
		set_text(&search->why, "it is empty");
	free(error);
	release_row(&above);
	release_row(&before);
	return found;
}

static const char *why_no_text(FILE *file)
{
	char start[3] = "";

	rewind(file);
	if (fread(start, 1, 2, file) && (streq(start, "\xff\xfe") || streq(start, "\xfe\xff")))
		return "it is UTF-16 text; save it as UTF-8";
	if (streq(start, "PK"))
		return "it is a zip archive or a spreadsheet; unpack it, or save it as CSV";
	return streq(start, "\x1f\x8b") ? "it is compressed; unpack it with gunzip" : NULL;
}

char *log_layout_find(struct log_layout *layout, FILE *file, const struct log_options *options)
{
	struct search search = { .layout = layout, .options = options };

	*layout = (struct log_layout){ 0 };
	/* The comma comes last, as the others' files may have it in their numbers. */
	for (const char *delimiter = ";\t|,"; *delimiter; delimiter++)
		if (try_delimiter(&search, file, *delimiter))
			return search.why;
	if (why_no_text(file))
		set_text(&search.why, why_no_text(file));
	return search.why ?: xstrdup(UNKNOWN_FORMAT);
}

void log_layout_release(struct log_layout *layout)
{
	free(layout->time_name);
	free(layout->value_name);
	free(layout->meter_name);
}

bool log_layout_stamp(const struct log_layout *layout, const struct log_row *row, char decimal_mark,
		      struct log_stamp *stamp)
{
	const char *time = log_cell(row, layout->time);
	char joined[128];

	if (layout->date == NO_COLUMN)
		return log_stamp_read(stamp, time, decimal_mark);
	snprintf(joined, sizeof(joined), "%s %s", log_cell(row, layout->date), time);
	return *time && log_stamp_read(stamp, joined, decimal_mark);
}
