// SPDX-License-Identifier: GPL-2.0-only
#include "tui/browser.h"

#include "report/caveats.h"
#include "report/render.h"

/* Each level is a -group-by, within the row that was chosen above it. "" is the report's own. */
static const struct drill {
	const char *report;
	const char *levels[DRILL_LEVELS];
	bool needs_wake_stacks;
} drills[] = {
	{ "wakeups",
	  { "kind,cause", "process,pid", "thread,tid", "source-line", "callstack" },
	  true },
	{ "wakeups", .levels = { "kind,cause", "process,pid", "thread,tid", "cpu" } },
	{ "hotspots", .levels = { "", "caller", "callstack" } },
	{ "processes", .levels = { "", "thread,tid" } },
	{ "cstates", .levels = { "state,basis,scope", "cpu,package" } },
	{ "pstates", .levels = { "mhz,other,basis", "cpu" } },
};

const struct hint browser_hints[] = { { "Enter", "Open", INPUT_ENTER },
				      { "Esc", "Back", INPUT_ESCAPE },
				      { "/", "Filter", '/' },
				      { "<>", "Sort", '>' },
				      { 0 } };

/* NULL if there is no such level. */
static const char *grouping_at(const struct browser *browser, size_t depth)
{
	for (size_t i = 0; !browser->ungrouped && depth < DRILL_LEVELS && i < ARRAY_SIZE(drills);
	     i++)
		if (streq(drills[i].report, browser->report) &&
		    (browser->has_wake_stacks || !drills[i].needs_wake_stacks))
			return drills[i].levels[depth];
	return NULL;
}

static struct level *level_of(struct browser *browser)
{
	return &browser->levels[browser->depth];
}

static bool row_matches(const struct table *table, size_t row, const char *filter)
{
	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];
		AUTO_FREE char *text = column->merge == MERGE_KEY || column->type == COLUMN_TEXT
					       ? cell_text(column, table_row(table, row)[i])
					       : NULL;

		if (text && strcasestr(text, filter))
			return true;
	}
	return false;
}

static void make_table(struct browser *browser, struct screen *screen, struct table *table)
{
	const struct level *level = level_of(browser);
	const char *grouping = grouping_at(browser, browser->depth);
	struct sort_key sort = { level->sort, level->grid.descending };
	size_t kept = 0;

	screen_report(screen, browser->report,
		      &(struct query){ .group_by = grouping && *grouping ? (char *)grouping : NULL,
				       .filters = browser->filters,
				       .filter_count = level->filter_count,
				       .sorts = &sort,
				       .subject = browser->subject,
				       .sort_count = level->sort != NULL },
		      table);
	if (!*screen->filter)
		return;
	for (size_t row = 0; row < table->row_count; row++)
		if (row_matches(table, row, screen->filter))
			memmove(table_row(table, kept++), table_row(table, row),
				table->column_count * sizeof(union cell));
	table->row_count = kept;
}

static char *name_row(const struct table *table, size_t row)
{
	char *name = NULL;

	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];
		union cell cell = table_row(table, row)[i];
		AUTO_FREE char *text = column->merge == MERGE_KEY && !cell_is_unknown(column, cell)
					       ? cell_text(column, cell)
					       : NULL;

		if (text)
			append_text(&name, " ", text);
	}
	return name ?: xstrdup("(none)");
}

static void choose_row(struct browser *browser)
{
	struct level *level = level_of(browser);

	free(level->chosen);
	level->chosen = (size_t)level->grid.cursor < browser->table.row_count
				? name_row(&browser->table, level->grid.cursor)
				: NULL;
}

/* Rows change places from second to second, and Enter must open the one that was picked. */
static void find_chosen_row(struct browser *browser)
{
	struct level *level = level_of(browser);

	for (size_t row = 0; level->chosen && row < browser->table.row_count; row++) {
		AUTO_FREE char *name = name_row(&browser->table, row);

		if (streq(name, level->chosen)) {
			level->grid.cursor = (int)row;
			return;
		}
	}
}

/* The column that the report sorts by when left to itself. Only its builder tells. */
static const char *usual_order(const struct browser *browser, const struct screen *screen)
{
	static const struct tally nothing;
	struct stretch empty = *screen->shown.stretches;
	struct table table = { 0 };
	const char *order;

	empty.tally = &nothing;
	empty.attribution = NULL;
	empty.to = empty.from;
	report_named(browser->report)
		->build(&table, &(struct report_input){ .catalog = empty.catalog,
							.stretches = &empty,
							.count = 1,
							.query = &(struct query){ 0 } });
	order = table.order;
	table_release(&table);
	return order;
}

static void refresh(struct browser *browser, struct screen *screen)
{
	struct level *level = level_of(browser);

	if (browser->revision == screen->revision && streq(browser->filter, screen->filter))
		return;
	table_release(&browser->table);
	browser->has_wake_stacks = catalog_info(screen_catalog(screen), "wake_stacks");
	make_table(browser, screen, &browser->table);
	if (browser->table.warning && browser->table.row_count)
		screen_say(screen, xstrdup(browser->table.warning));
	browser->revision = screen->revision;
	memcpy(browser->filter, screen->filter, FILTER_SIZE);
	level->grid.sorted =
		table_column(&browser->table, level->sort ?: usual_order(browser, screen));
	level->grid.descending |= !level->sort;
	level->grid.accent = browser->accent;
	find_chosen_row(browser);
}

static void draw_path(const struct browser *browser, struct pen pen)
{
	const struct report *report = report_named(browser->report);
	const struct table *table = &browser->table;
	char count[32];
	int length = snprintf(count, sizeof(count), " %zu row%s", table->row_count,
			      table->row_count == 1 ? "" : "s");
	struct pen right = pen_take(&pen, -length);

	pen_text(&right, STYLE_FAINT, count);
	pen_text(&pen, STYLE_TITLE, report->name);
	if (!browser->depth)
		pen_print(&pen, browser->subject ? STYLE_STRONG : STYLE_FAINT, "  %s",
			  browser->subject ?: report->purpose);
	for (size_t i = 0; i < browser->depth; i++) {
		pen_text(&pen, STYLE_FAINT, GLYPH(" › ", " > "));
		pen_text(&pen, STYLE_STRONG, browser->levels[i].chosen);
	}
}

static void draw_why_empty(const struct browser *browser, struct screen *screen, struct area area)
{
	const char *needs = report_named(browser->report)->needs;
	AUTO_FREE char *why = needs ? why_missing(screen_catalog(screen), needs) : NULL;

	if (*screen->filter)
		draw_notice(area, "No row matches the filter", "Esc clears it.");
	else if (browser->depth)
		draw_notice(area, "Nothing of this in this period", "Esc goes back.");
	else
		draw_notice(area, "No rows", browser->table.warning ?: why ?: "nothing was measured in this time");
}

static void draw_energy_note(const struct stretch *stretch, struct area *area)
{
	AUTO_FREE char *why =
		isnan(stretch_energy(stretch).total) ? why_no_energy(stretch->catalog) : NULL;
	struct pen pen = pen_at(area_inset(area_take_bottom(area, 1)), 0);

	if (why)
		pen_print(&pen, STYLE_FAINT, "No joules: %s", why);
	else
		pen_text(&pen, STYLE_FAINT,
			 "A task's joules are an estimate, between joules_low and joules_high.");
}

void browser_draw(struct browser *browser, struct screen *screen, struct area area)
{
	const struct stretch *stretch = screen_stretch_or_notice(screen, area);

	if (!stretch) {
		table_release(&browser->table);
		return;
	}
	refresh(browser, screen);
	draw_path(browser, pen_at(area_inset(area_take_top(&area, 1)), 0));
	if (!browser->table.row_count) {
		draw_why_empty(browser, screen, area);
		return;
	}
	if (report_named(browser->report)->attributes &&
	    !report_named(browser->report)->is_of_samples)
		draw_energy_note(stretch, &area);
	grid_draw(&level_of(browser)->grid, &browser->table, area);
}

static void sort_by(struct browser *browser, int index)
{
	struct level *level = level_of(browser);
	const struct column *column = &browser->table.columns[index];

	level->grid.descending =
		index == level->grid.sorted ? !level->grid.descending : column->merge != MERGE_KEY;
	set_text(&level->sort, column->name);
	set_text(&level->chosen, NULL);
	level->grid.cursor = 0;
	if (index < GRID_COLUMNS && !level->grid.width[index])
		level->grid.scrolled = index - 1;
	browser->revision = 0;
}

static char *filter_for(const struct column *column, union cell cell)
{
	char number[NUMBER_TEXT_SIZE] = "";

	if (column->type == COLUMN_TEXT)
		return xasprintf("%s=%s", column->name, cell.text ?: "");
	if (!isnan(cell.number))
		format_number(number, column, cell.number, true);
	return xasprintf("%s=%s", column->name, number);
}

static void descend(struct browser *browser, struct screen *screen)
{
	const struct table *table = &browser->table;
	struct level *level = level_of(browser), *next;
	size_t count = level->filter_count;

	if (!grouping_at(browser, browser->depth + 1)) {
		screen_say(screen, xstrdup("There is nothing below this row."));
		return;
	}
	choose_row(browser);
	if (!level->chosen)
		return;
	browser->filters =
		xreallocarray(browser->filters, count + table->column_count, sizeof(char *));
	for (size_t i = 0; i < table->column_count; i++)
		if (table->columns[i].merge == MERGE_KEY)
			browser->filters[count++] = filter_for(
				&table->columns[i], table_row(table, level->grid.cursor)[i]);
	next = &browser->levels[++browser->depth];
	*next = (struct level){ .filter_count = count };
	screen->filter[0] = '\0';
	browser->revision = 0;
}

static void leave_level(struct browser *browser)
{
	struct level *level = level_of(browser);

	browser->depth -= browser->depth > 0;
	for (size_t i = level_of(browser)->filter_count; i < level->filter_count; i++)
		free(browser->filters[i]);
	free(level->sort);
	free(level->chosen);
	*level = (struct level){ 0 };
	browser->revision = 0;
}

static void leave_all_levels(struct browser *browser)
{
	while (browser->depth)
		leave_level(browser);
	leave_level(browser);
}

static void click(struct browser *browser, struct screen *screen, struct input input)
{
	struct grid *grid = &level_of(browser)->grid;
	int row = grid->top + input.y - grid->area.y - 1, column = grid_column_at(grid, input.x);

	if (!area_holds(grid->area, input.x, input.y) || row >= (int)browser->table.row_count)
		return;
	if (input.y == grid->area.y) {
		if (column >= 0)
			sort_by(browser, column);
	} else if (row == grid->cursor) {
		descend(browser, screen);
	} else {
		grid->cursor = row;
		choose_row(browser);
	}
}

/* The keys that need rows to act on. */
static bool take_in_table(struct browser *browser, struct screen *screen, struct input input)
{
	struct grid *grid = &level_of(browser)->grid;
	int columns = (int)browser->table.column_count, key = input.key;

	if (move_by_key(&grid->cursor, key, grid->area.height - 1, (int)browser->table.row_count))
		choose_row(browser);
	else if (key == INPUT_RIGHT || key == INPUT_LEFT)
		grid->scrolled += key == INPUT_RIGHT ? grid->overflows : -1;
	else if (key == '>' || key == 's')
		sort_by(browser, (grid->sorted + 1) % columns);
	else if (key == '<')
		sort_by(browser, (MAX(grid->sorted, 0) + columns - 1) % columns);
	else if (key == 'r' || key == 'I')
		sort_by(browser, MAX(grid->sorted, 0));
	else if (key == INPUT_ENTER)
		descend(browser, screen);
	else if (key == INPUT_PRESS)
		click(browser, screen, input);
	else
		return false;
	return true;
}

bool browser_take(struct browser *browser, struct screen *screen, struct input input)
{
	if ((input.key == INPUT_ESCAPE || input.key == INPUT_BACKSPACE) && browser->depth) {
		leave_level(browser);
	} else if (input.key == 'g') {
		leave_all_levels(browser);
		browser->ungrouped = !browser->ungrouped;
	} else {
		return browser->table.row_count && take_in_table(browser, screen, input);
	}
	return true;
}

const char *browser_export(struct browser *browser, struct screen *screen, struct table *table)
{
	make_table(browser, screen, table);
	return browser->report;
}

const char *browser_chosen_text(struct browser *browser, const char *column)
{
	const struct table *table = &browser->table;
	size_t row = level_of(browser)->grid.cursor;
	int index = table_column(table, column);

	return index >= 0 && row < table->row_count ? table_row(table, row)[index].text : NULL;
}

void browser_release(struct browser *browser)
{
	leave_all_levels(browser);
	table_release(&browser->table);
	free(browser->filters);
	free(browser->subject);
	*browser = (struct browser){ .accent = browser->accent };
}
