// SPDX-License-Identifier: GPL-2.0-only
#include "tui/grid.h"

#include "report/render.h"

#define GAP 2
/* Where the user can scroll to the other columns, and where not. */
#define NARROWEST_TEXT 15
#define NARROWEST_FIXED_TEXT 6
#define LEAST_GAUGE 8
#define WIDEST_GAUGE 40

static int columns_of(const struct table *table)
{
	return (int)MIN(table->column_count, GRID_COLUMNS);
}

static int rows_shown(const struct grid *grid, const struct table *table)
{
	return clamp((int)table->row_count - grid->top, 0, grid->area.height - 1);
}

static void scroll_to_cursor(struct grid *grid, const struct table *table)
{
	int page = MAX(grid->area.height - 1, 1), rows = (int)table->row_count;

	if (grid->cursor >= 0) {
		grid->cursor = clamp(grid->cursor, 0, rows - 1);
		grid->top = clamp(grid->top, grid->cursor - page + 1, grid->cursor);
	}
	grid->top = clamp(grid->top, 0, rows - page);
	grid->scrolled = clamp(grid->scrolled, 0, columns_of(table) - 2);
}

/* The texts of the rows on show. The caller frees each, and the array. */
static char **measure(struct grid *grid, const struct table *table)
{
	int count = columns_of(table), rows = rows_shown(grid, table);
	char **texts = xcalloc((size_t)rows * count, sizeof(*texts));

	for (int i = 0; i < count; i++) {
		int width = MAX(grid->natural[i], draw_width(table->columns[i].name));

		for (int row = 0; row < rows; row++) {
			char *text = table_cell_text(table, grid->top + row, i);

			texts[row * count + i] = text;
			width = MAX(width, draw_width(text));
		}
		grid->natural[i] = (short)width;
	}
	return texts;
}

/* Names give way before numbers do, the widest first. */
static void shrink_texts(struct grid *grid, const struct table *table, int excess)
{
	int narrowest = grid->cursor < 0 ? NARROWEST_FIXED_TEXT : NARROWEST_TEXT;

	for (; excess > 0; excess--) {
		short *widest = NULL;

		for (int i = 0; i < columns_of(table); i++)
			if (table->columns[i].type == COLUMN_TEXT &&
			    grid->width[i] > (widest ? *widest : narrowest))
				widest = &grid->width[i];
		if (!widest)
			return;
		--*widest;
	}
}

/* Returns where the last column ends. A number is shown whole or not at all. */
static int place_columns(struct grid *grid, const struct table *table)
{
	int x = grid->area.x + 1, end = grid->area.x + grid->area.width - 1, needed = -GAP;

	memset(grid->width, 0, sizeof(grid->width));
	for (int i = 0; i < columns_of(table); i += i ? 1 : 1 + grid->scrolled) {
		grid->width[i] = grid->natural[i];
		needed += grid->width[i] + GAP;
	}
	shrink_texts(grid, table, x + needed - end);
	grid->overflows = false;
	for (int i = 0; i < columns_of(table); i++) {
		grid->overflows |= grid->width[i] && x + grid->width[i] > end;
		grid->width[i] = (short)(grid->overflows ? 0 : grid->width[i]);
		grid->x[i] = (short)x;
		x += grid->width[i] ? grid->width[i] + GAP : 0;
	}
	return x;
}

static void draw_cell(const struct grid *grid, const struct table *table, struct pen *pen,
		      int column, enum style style, const char *text)
{
	if (!grid->width[column])
		return;
	pen_repeat(pen, style, ' ', grid->x[column] - pen->x);
	pen_cell(pen, style, grid->width[column], table->columns[column].type != COLUMN_TEXT, text);
}

static void draw_heading(const struct grid *grid, const struct table *table)
{
	bool framed = grid->cursor >= 0;
	enum style style = framed ? STYLE_BAR : STYLE_FAINT;
	struct pen pen = pen_at(grid->area, 0), last = pen_take(&pen, -1);

	pen_repeat(&pen, STYLE_BAR_STRONG, GLYPH(L'◂', L'<'), grid->scrolled > 0);
	for (int i = 0; i < columns_of(table); i++) {
		bool sorted = i == grid->sorted && grid->width[i];

		draw_cell(grid, table, &pen, i, sorted ? STYLE_BAR_STRONG : style,
			  table->columns[i].name);
		pen_repeat(pen.x < pen.end ? &pen : &last, STYLE_BAR_STRONG,
			   grid->descending ? GLYPH(L'▾', L'v') : GLYPH(L'▴', L'^'), sorted);
	}
	pen_repeat(&pen, style, ' ', pen.end);
	pen_repeat(&last, framed ? STYLE_BAR_STRONG : style,
		   grid->overflows && framed ? GLYPH(L'▸', L'>') : L' ', 1);
}

static void draw_row(const struct grid *grid, const struct table *table, int line,
		     char *const *texts, int end)
{
	const union cell *row = table_row(table, grid->top + line);
	bool chosen = grid->top + line == grid->cursor;
	enum style style = chosen ? STYLE_CURSOR : STYLE_PLAIN;
	struct pen pen = pen_at(grid->area, line + 1);
	int percent = table_column(table, "percent"), room = MIN(pen.end - 1 - end, WIDEST_GAUGE);

	for (int i = 0; i < columns_of(table); i++)
		draw_cell(grid, table, &pen, i,
			  !chosen && cell_is_unknown(&table->columns[i], row[i]) ? STYLE_FAINT
										 : style,
			  texts[i]);
	if (percent >= 0 && !grid->overflows && room >= LEAST_GAUGE) {
		pen_repeat(&pen, style, ' ', end - pen.x);
		pen_repeat(&pen, chosen ? style : grid->accent, GLYPH(L'━', L'='),
			   (int)lround(fmin(fmax(row[percent].number, 0), 100) / 100 * room));
	}
	pen_repeat(&pen, style, ' ', pen.end);
}

void grid_draw(struct grid *grid, const struct table *table, struct area area)
{
	AUTO_FREE char **texts = NULL;
	int count = columns_of(table), end;

	grid->area = area;
	scroll_to_cursor(grid, table);
	texts = measure(grid, table);
	end = place_columns(grid, table);
	draw_heading(grid, table);
	for (int line = 0; line < rows_shown(grid, table); line++)
		draw_row(grid, table, line, texts + line * count, end);
	for (int i = 0; i < rows_shown(grid, table) * count; i++)
		free(texts[i]);
}

int grid_column_at(const struct grid *grid, int x)
{
	for (int i = 0; i < GRID_COLUMNS; i++)
		if (grid->width[i] && x >= grid->x[i] - 1 && x <= grid->x[i] + grid->width[i])
			return i;
	return -1;
}

bool move_by_key(int *position, int key, int page, int count)
{
	const int moves[][2] = {
		{ INPUT_UP, -1 },
		{ INPUT_DOWN, 1 },
		{ 'k', -1 },
		{ 'j', 1 },
		{ INPUT_WHEEL_UP, -3 },
		{ INPUT_WHEEL_DOWN, 3 },
		{ INPUT_PAGE_UP, -page },
		{ INPUT_PAGE_DOWN, page },
		{ INPUT_HOME, -count },
		{ INPUT_END, count },
	};

	for (size_t i = 0; i < ARRAY_SIZE(moves); i++) {
		if (key == moves[i][0]) {
			*position = clamp(*position + moves[i][1], 0, count - 1);
			return true;
		}
	}
	return false;
}
