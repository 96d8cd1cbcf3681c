// SPDX-License-Identifier: GPL-2.0-only
#include "report/blend.h"

#include "report/row_index.h"

/* Every row and column of any run, once for each side. */
struct blend {
	struct table names; /* the keys, with a row for each name */
	struct row_index by_name;
	struct table figures; /* the other columns, without rows */
	struct sum {
		union cell cell;
		double runs; /* in which it is known */
	} * sums[2];
	bool *present[2];
};

static void add_columns_of(struct blend *blend, const struct table *rows)
{
	for (size_t i = 0; i < rows->column_count; i++) {
		const struct column *column = &rows->columns[i];
		struct table *into = column->merge == MERGE_KEY ? &blend->names : &blend->figures;

		if (table_column(into, column->name) < 0 && !into->row_count)
			table_add_columns(into, column, 1);
	}
}

static void add_names_of(struct blend *blend, const struct table *rows)
{
	AUTO_FREE int *columns = table_map_columns(&blend->names, rows);
	AUTO_FREE union cell *cells = xcalloc(blend->names.column_count, sizeof(*cells));

	for (size_t row = 0; row < rows->row_count; row++) {
		table_pick(&blend->names, columns, table_row(rows, row), cells);
		if (row_index_add(&blend->by_name, cells, blend->names.row_count))
			table_add_row(&blend->names, cells);
	}
}

static bool adds_up(const struct column *column)
{
	return column->type != COLUMN_TEXT &&
	       (column->merge == MERGE_SUM || column->merge == MERGE_PERCENT);
}

static void add_cell(struct sum *sum, const struct column *column, union cell cell)
{
	if (cell_is_unknown(column, cell))
		return;
	if (!sum->runs++)
		sum->cell = cell;
	else if (column->type != COLUMN_TEXT)
		sum->cell.number += cell.number;
	else if (!streq(sum->cell.text, cell.text))
		sum->cell.text = "(several)";
}

/* Where the run measured a figure, a row that it lacks had none of it. */
static void add_absent_rows(struct blend *blend, struct sum *sums, const struct matched *run,
			    const bool *seen)
{
	const struct table *figures = &blend->figures, *coverage = &run->coverage;
	AUTO_FREE int *scope_columns = table_map_columns(coverage, &blend->names);
	AUTO_FREE int *covered = table_map_columns(figures, coverage);
	AUTO_FREE union cell *scope = xcalloc(coverage->column_count, sizeof(*scope));
	struct row_index scopes = { .table = coverage };

	for (size_t row = 0; row < coverage->row_count; row++)
		row_index_add(&scopes, table_row(coverage, row), row);
	for (size_t row = 0; row < blend->names.row_count; row++) {
		ssize_t found;

		if (seen[row])
			continue;
		table_pick(coverage, scope_columns, table_row(&blend->names, row), scope);
		found = row_index_find(&scopes, scope);
		for (size_t i = 0; i < figures->column_count; i++)
			if (adds_up(&figures->columns[i]) && covered[i] >= 0 &&
			    (found < 0 ? run->covers_everything
				       : !isnan(table_row(coverage, found)[covered[i]].number)))
				add_cell(&sums[row * figures->column_count + i],
					 &figures->columns[i], NUMBER(0));
	}
	row_index_release(&scopes);
}

static void add_run(struct blend *blend, size_t side, const struct matched *run)
{
	const struct table *figures = &blend->figures, *rows = &run->rows;
	AUTO_FREE int *key_columns = table_map_columns(&blend->names, rows);
	AUTO_FREE int *columns = table_map_columns(figures, rows);
	AUTO_FREE union cell *keys = xcalloc(blend->names.column_count, sizeof(*keys));
	AUTO_FREE bool *seen = xcalloc(blend->names.row_count, sizeof(*seen));

	for (size_t row = 0; row < rows->row_count; row++) {
		ssize_t found;

		table_pick(&blend->names, key_columns, table_row(rows, row), keys);
		found = row_index_find(&blend->by_name, keys);
		seen[found] = blend->present[side][found] = true;
		for (size_t i = 0; i < figures->column_count; i++)
			if (columns[i] >= 0)
				add_cell(&blend->sums[side][found * figures->column_count + i],
					 &figures->columns[i], table_row(rows, row)[columns[i]]);
	}
	add_absent_rows(blend, blend->sums[side], run, seen);
}

/* A level is the mean of the runs that have it. An amount needs them all. */
static union cell mean_of(const struct column *column, struct sum sum, size_t runs)
{
	if (column->type == COLUMN_TEXT)
		return TEXT(sum.runs > 0 ? sum.cell.text : NULL);
	return adds_up(column) && sum.runs < (double)runs
		       ? UNKNOWN
		       : NUMBER(ratio(sum.cell.number, sum.runs));
}

static void add_figure_column(struct table *table, struct column column, const char *suffix,
			      bool is_mean)
{
	AUTO_FREE char *name = xasprintf("%s%s", column.name, suffix);

	if (is_mean && column.type == COLUMN_INTEGER && adds_up(&column))
		column = (struct column){ .type = COLUMN_REAL, .decimals = 1 };
	column.name = name;
	column.merge = MERGE_SAME;
	table_add_columns(table, &column, 1);
}

static void add_columns(struct table *table, const struct blend *blend, const struct side *sides,
			size_t count, int leading)
{
	static const struct column change = { CHANGE_COLUMN, COLUMN_REAL, MERGE_SAME,
					      .decimals = 1 };
	static const struct column only_in = { ONLY_IN_COLUMN, COLUMN_TEXT, .merge = MERGE_SAME };
	bool is_mean = sides[0].count > 1 || sides[count - 1].count > 1;

	table_add_columns(table, blend->names.columns, blend->names.column_count);
	for (size_t i = 0; i < table->column_count; i++) {
		table->columns[i].flags &= COLUMN_LAST | COLUMN_INDENTED;
		if (sides->runs->hides_path && streq(table->columns[i].name, PATH_COLUMN))
			table->columns[i].flags |= COLUMN_INTERNAL;
	}
	for (int i = 0; i < (int)blend->figures.column_count; i++) {
		struct column column = blend->figures.columns[i];

		if (count == 1 || column.type == COLUMN_TEXT) {
			add_figure_column(table, column, "", is_mean);
			continue;
		}
		add_figure_column(table, column, "_a", is_mean);
		add_figure_column(table, column, "_b", is_mean);
		add_figure_column(table, column, DIFFERENCE_SUFFIX, is_mean);
		if (i == leading)
			table_add_columns(table, &change, 1);
	}
	if (count > 1)
		table_add_columns(table, &only_in, 1);
}

static union cell text_change(struct table *table, const char *a, const char *b)
{
	AUTO_FREE char *both = a && b && !streq(a, b) ? xasprintf("%s -> %s", a, b) : NULL;

	return TEXT(both ? table_intern(table, both) : a ?: b);
}

static void add_row(struct table *table, const struct blend *blend, const struct side *sides,
		    size_t count, int leading, size_t row)
{
	AUTO_FREE union cell *cells = xcalloc(table->column_count, sizeof(*cells));
	size_t last = count - 1, width = blend->figures.column_count;
	union cell *next = mempcpy(cells, table_row(&blend->names, row),
				   blend->names.column_count * sizeof(*cells));

	for (size_t i = 0; i < width; i++) {
		const struct column *column = &blend->figures.columns[i];
		union cell a = mean_of(column, blend->sums[0][row * width + i], sides[0].count);
		union cell b =
			mean_of(column, blend->sums[last][row * width + i], sides[last].count);

		*next++ = column->type == COLUMN_TEXT ? text_change(table, a.text, b.text) : a;
		if (!last || column->type == COLUMN_TEXT)
			continue;
		*next++ = b;
		*next++ = NUMBER(b.number - a.number);
		if ((int)i == leading)
			*next++ = NUMBER(100 * ratio(b.number - a.number, a.number));
	}
	if (last && blend->present[0][row] != blend->present[1][row])
		*next = TEXT(blend->present[0][row] ? "A" : "B");
	table_add_row(table, cells);
}

void blend_sides(const struct side *sides, size_t count, const char *leading, struct table *table)
{
	struct blend blend = { .by_name.table = &blend.names };
	int leading_column;

	*table = (struct table){ 0 };
	for (size_t side = 0; side < count; side++) {
		for (size_t i = 0; i < sides[side].count; i++) {
			add_columns_of(&blend, &sides[side].runs[i].rows);
			add_names_of(&blend, &sides[side].runs[i].rows);
		}
	}
	for (size_t side = 0; side < count; side++) {
		blend.sums[side] = xcalloc(blend.names.row_count * blend.figures.column_count,
					   sizeof(struct sum));
		blend.present[side] = xcalloc(blend.names.row_count, sizeof(bool));
		for (size_t i = 0; i < sides[side].count; i++)
			add_run(&blend, side, &sides[side].runs[i]);
	}
	leading_column = table_column(&blend.figures, leading);
	add_columns(table, &blend, sides, count, leading_column);
	for (size_t row = 0; row < blend.names.row_count; row++)
		add_row(table, &blend, sides, count, leading_column, row);
	for (size_t side = 0; side < count; side++) {
		free(blend.sums[side]);
		free(blend.present[side]);
	}
	row_index_release(&blend.by_name);
	table_release(&blend.names);
	table_release(&blend.figures);
}
