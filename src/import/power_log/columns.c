// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/columns.h"

#include "import/power_log/number.h"

#include <inttypes.h>

#define MOST_LISTED 12

struct candidate {
	char *name;
	struct log_heading heading;
};

struct choice {
	const struct log_table *table;
	const struct log_options *options;
	struct candidate *columns;
	int count;
};

enum time_rank {
	RANK_NO_TIME,
	RANK_DATE,
	RANK_ELAPSED,
	RANK_TIME_OF_DAY,
	RANK_CALENDAR,
};

double log_epoch_unit(long double number)
{
	for (int64_t unit = NS_PER_S; unit; unit /= 1000)
		if (number * unit >= 0.9e18 && number * unit < 4.1e18)
			return (double)unit;
	return 0;
}

static int column_named(const struct choice *choice, const char *wanted)
{
	char *end;
	long number = strtol(wanted, &end, 10);

	for (int i = 0; i < choice->count; i++)
		if (!strcasecmp(log_cell(&choice->table->names, i), wanted) ||
		    !strcasecmp(log_cell(&choice->table->units, i), wanted) ||
		    !strcasecmp(choice->columns[i].name, wanted))
			return i;
	return !*end && number >= 1 && number <= choice->count ? (int)number - 1 : NO_COLUMN;
}

static enum time_rank rank_time(const struct choice *choice, int column, bool is_named)
{
	const struct log_heading *heading = &choice->columns[column].heading;
	const char *cell = log_cell(choice->table->first, column);
	bool is_timely = heading->quantity == LOG_TIME && !heading->is_derived;
	struct log_stamp stamp;

	if (!log_stamp_read(&stamp, cell, log_number_mark(cell) == ',' ? ',' : '.'))
		return RANK_NO_TIME;
	if (stamp.has_date)
		return stamp.has_time ? RANK_CALENDAR : RANK_DATE;
	if (stamp.has_time)
		return RANK_TIME_OF_DAY;
	if (is_timely && log_epoch_unit(stamp.number))
		return RANK_CALENDAR;
	return is_named || (is_timely && heading->scope != SCOPE_PROCESSOR) ? RANK_ELAPSED
									    : RANK_NO_TIME;
}

static void choose_time(struct log_layout *layout, const struct choice *choice)
{
	const char *wanted = choice->options->time_column;
	int named = wanted ? column_named(choice, wanted) : NO_COLUMN;
	enum time_rank best = RANK_NO_TIME;

	for (int i = 0; i < choice->count; i++) {
		enum time_rank rank = rank_time(choice, i, i == named);

		if (rank == RANK_DATE && layout->date == NO_COLUMN)
			layout->date = i;
		if (rank > best && (!wanted || i == named)) {
			best = rank;
			layout->time = i;
		}
	}
	if (best != RANK_TIME_OF_DAY)
		layout->date = NO_COLUMN;
}

/* A count of joules misses nothing between rows. One of watt-hours is mostly too coarse. */
static int rank_value(const struct log_heading *heading)
{
	bool is_fine = heading->unit.quantity == LOG_ENERGY && heading->unit.size <= 1;

	if (heading->quantity <= LOG_TIME || heading->is_derived)
		return 0;
	return 1 + 6 * (int)heading->scope +
	       (is_fine				 ? 4
		: heading->quantity == LOG_POWER ? 2
						 : 0) +
	       !!heading->unit.quantity;
}

static bool is_total_energy(const struct log_heading *heading)
{
	return heading->quantity == LOG_ENERGY && heading->scope == SCOPE_SYSTEM;
}

/* Returns how many columns are equally good. */
static int choose_value(struct log_layout *layout, const struct choice *choice)
{
	int best = 0, equals = 0;

	for (int i = 0; i < choice->count; i++) {
		struct log_heading heading = choice->columns[i].heading;
		int rank;

		/* In "total energy", the total is over time. */
		if (is_total_energy(&heading))
			heading.scope = SCOPE_UNSAID;
		rank = rank_value(&heading);
		layout->other_values += rank > 0;
		equals += rank == best;
		if (rank > best) {
			best = rank;
			equals = 1;
			layout->value = i;
		}
	}
	layout->other_values -= best > 0;
	if (choice->options->power_column) {
		layout->value = column_named(choice, choice->options->power_column);
		return 1;
	}
	for (int i = 0; i < choice->count && !best && layout->unit != NO_COLUMN; i++)
		if (choice->columns[i].heading.holds_values && layout->value == NO_COLUMN)
			layout->value = i;
	return best ? equals : 1;
}

static void choose_labels(struct log_layout *layout, const struct choice *choice)
{
	for (int i = choice->count - 1; i >= 0; i--) {
		const struct log_heading *heading = &choice->columns[i].heading;

		if (heading->holds_units &&
		    log_unit(log_cell(choice->table->first, i)).quantity != LOG_TIME)
			layout->unit = i;
		else if (heading->tells_meters_apart && !heading->quantity)
			layout->meter = i;
	}
	if (choice->options->unit_column)
		layout->unit = column_named(choice, choice->options->unit_column);
}

static char *list_columns(const struct choice *choice, bool only_values)
{
	char *list = NULL;
	int listed = 0;

	for (int i = 0; i < choice->count && listed <= MOST_LISTED; i++) {
		const struct candidate *column = &choice->columns[i];
		AUTO_FREE char *quoted = xasprintf("'%.60s'", column->name);

		if (*column->name && (!only_values || rank_value(&column->heading)))
			append_text(&list, ", ", listed++ < MOST_LISTED ? quoted : "...");
	}
	return list ?: xstrdup("without names");
}

static enum log_match judge(const struct log_layout *layout, const struct choice *choice,
			    int equals, char **why)
{
	const struct log_options *options = choice->options;
	bool has_time = layout->time != NO_COLUMN;
	bool has_value = layout->value != NO_COLUMN && layout->value != layout->time;
	bool lacks_unit = options->unit_column && layout->unit == NO_COLUMN;
	AUTO_FREE char *names = list_columns(choice, has_time && equals > 1);
	uint64_t line = choice->table->first->line;

	if (has_time && has_value && equals == 1 && !lacks_unit)
		return MATCH_WHOLE;
	if (has_time && has_value) {
		*why = lacks_unit
			       ? xasprintf("no column is named '%s'; they are %s",
					   options->unit_column, names)
			       : xasprintf("several columns hold power or energy: %s; choose one "
					   "with -power-column",
					   names);
		return MATCH_AMBIGUOUS;
	}
	if (has_value && choice->count > 1) {
		*why = xasprintf("line %" PRIu64 " has no time that can be read, such as 12.5 or "
				 "2024-03-31 10:00:00; the columns are %s, and -time-column "
				 "names one",
				 line, names);
		return MATCH_ONLY_VALUE;
	}
	if (!has_time || choice->count < 2)
		return MATCH_NOTHING;
	if (options->power_column)
		*why = xasprintf("no column is named '%s'; they are %s", options->power_column,
				 names);
	else
		*why = xasprintf(
			"no column is known to hold power or energy; they are %s. Name one, "
			"or give its number, with -power-column and -power-unit",
			names);
	return MATCH_ONLY_TIME;
}

static char *name_of(const struct choice *choice, int column)
{
	if (column == NO_COLUMN)
		return NULL;
	return *choice->columns[column].name ? xasprintf("'%.60s'", choice->columns[column].name)
					     : xasprintf("column %d", column + 1);
}

enum log_match log_columns_choose(struct log_layout *layout, const struct log_table *table,
				  const struct log_options *options, char **why)
{
	struct choice choice = { table, options,
				 .count = (int)MAX(table->names.count, table->first->count) };
	enum log_match match;

	choice.columns = xcalloc(choice.count, sizeof(*choice.columns));
	for (int i = 0; i < choice.count; i++) {
		const char *name = log_cell(&table->names, i), *unit = log_cell(&table->units, i);

		choice.columns[i].name = xasprintf("%s%s%s", name, *name && *unit ? " " : "", unit);
		choice.columns[i].heading = log_heading(choice.columns[i].name);
	}
	layout->time = layout->date = layout->value = layout->unit = layout->meter = NO_COLUMN;
	layout->other_values = 0;
	choose_time(layout, &choice);
	choose_labels(layout, &choice);
	match = judge(layout, &choice, choose_value(layout, &choice), why);
	if (match == MATCH_WHOLE) {
		layout->time_heading = choice.columns[layout->time].heading;
		layout->value_heading = choice.columns[layout->value].heading;
		layout->time_name = name_of(&choice, layout->time);
		layout->value_name = name_of(&choice, layout->value);
		layout->meter_name = name_of(&choice, layout->meter);
	}
	for (int i = 0; i < choice.count; i++)
		free(choice.columns[i].name);
	free(choice.columns);
	return match;
}
