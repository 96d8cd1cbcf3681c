// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/log.h"

#include "import/power_log/number.h"
#include "import/power_log/spelling.h"
#include "import/power_log/steps.h"
#include "import/power_log/timing.h"
#include "sdk/scratch.h"

#include <ctype.h>
#include <inttypes.h>

/* SCPI instruments send 9.9E37 for an overload, and 9.91E37 for no reading. */
#define NO_READING 9e37
#define LARGEST_VALUE 1e15
/* Above this, power without a unit is more likely in milliwatts or microwatts. */
#define LARGEST_PLAIN_WATTS 1e5

struct left_out {
	uint64_t count, first_line;
};

struct pass {
	struct power_log *log;
	const struct log_layout *layout;
	char decimal_mark;
	struct log_timing timing;
	struct log_unit unit; /* of the column */
	bool assumed_watts;
	char unit_text[16]; /* the last that stood beside a value, and its meaning */
	struct log_unit cell_unit;
	size_t last_width;
	int direction;
	int64_t last_time;
	char *first_meter;
	bool saw_other_meter;
	struct left_out empty, other;
	char *unreadable; /* an error if a reading follows, and otherwise the file's footer */
};

static void leave_out(struct left_out *rows, const struct log_row *row)
{
	if (!rows->count++)
		rows->first_line = row->line;
}

static char *wrong_cell(const struct log_row *row, int column, const char *why)
{
	return xasprintf("line %" PRIu64 ": '%.60s' %s", row->line, log_cell(row, column), why);
}

static struct log_unit unit_beside(struct pass *pass, const char *text)
{
	if (!streq(text, pass->unit_text)) {
		pass->cell_unit = log_unit(text);
		snprintf(pass->unit_text, sizeof(pass->unit_text), "%s", text);
	}
	return pass->cell_unit;
}

/* Leaves NAN in *value if the row has none. */
static char *read_value(struct pass *pass, const struct log_row *row, double *value)
{
	const struct log_layout *layout = pass->layout;
	const char *cell = log_cell(row, layout->value), *unit_cell = log_cell(row, layout->unit);
	struct log_unit unit = pass->unit;
	long double number;
	const char *rest = log_number(cell, pass->decimal_mark, &number);

	*value = NAN;
	if (!rest)
		return *cell == '#' || (!has_digit(cell) && isascii(*cell))
			       ? NULL
			       : wrong_cell(row, layout->value, "is no number");
	/* PTDaemon logs -1 and -2 when the meter gave nothing. */
	if (fabsl(number) >= NO_READING || (layout->is_labelled && number < 0))
		return NULL;
	if (*rest || *unit_cell)
		unit = unit_beside(pass, *rest ? rest : unit_cell);
	pass->log->quantity = pass->log->quantity ?: unit.quantity > LOG_TIME ? unit.quantity : 0;
	if (*rest &&
	    (has_digit(rest) || unit.quantity <= LOG_TIME || unit.quantity != pass->log->quantity))
		return wrong_cell(row, layout->value, "is no number like the others");
	if (*unit_cell && (!unit.quantity || unit.quantity != pass->log->quantity))
		return NULL;
	if (!unit.quantity)
		return xasprintf(
			"%s names no known unit; give one with -power-unit, such as W, mW, "
			"J or kWh",
			layout->value_name);
	*value = (double)number * unit.size;
	if (pass->assumed_watts && !*rest && !*unit_cell && *value > LARGEST_PLAIN_WATTS)
		return wrong_cell(row, layout->value, "is a lot of watts; give -power-unit");
	return fabs(*value) < LARGEST_VALUE ? NULL : wrong_cell(row, layout->value, "is too large");
}

/* Rows that take turns, as nvidia-smi's for two GPUs do, would average where they should add. */
static char *check_meter(struct pass *pass, const struct log_row *row)
{
	const char *meter = log_cell(row, pass->layout->meter);

	pass->first_meter = pass->first_meter ?: xstrdup(meter);
	if (!streq(meter, pass->first_meter))
		pass->saw_other_meter = true;
	else if (pass->saw_other_meter)
		return xasprintf("line %" PRIu64 ": by %s, the rows are of several meters; save "
				 "each one's as a file of its own",
				 row->line, pass->layout->meter_name);
	return NULL;
}

static char *add_reading(struct pass *pass, const struct log_row *row, struct log_reading reading)
{
	struct power_log *log = pass->log;
	int direction = (reading.time > pass->last_time) - (reading.time < pass->last_time);

	if (log->readings.count && direction && direction == -pass->direction)
		return wrong_cell(
			row, pass->layout->time,
			"is out of order; sort the rows by time, or if the clock was set, "
			"split the file there");
	if (log->readings.count && direction)
		pass->direction = direction;
	pass->last_time = reading.time;
	log->largest = MAX(log->largest, fabs(reading.value));
	log_readings_add(&log->readings, reading);
	return pass->layout->meter == NO_COLUMN ? NULL : check_meter(pass, row);
}

static void take_unreadable(struct pass *pass, const struct log_row *row, char *why)
{
	leave_out(&pass->other, row);
	if (pass->unreadable)
		free(why);
	else
		pass->unreadable = why;
}

static char *take_row(struct pass *pass, const struct log_row *row)
{
	const struct log_layout *layout = pass->layout;
	const char *wrong = "is no time that can be read";
	struct log_reading reading;
	struct log_stamp stamp;
	char *error;

	if (row->lacks_line_end && row->count < pass->last_width) {
		power_log_note(pass->log, xasprintf("Line %" PRIu64 " is cut short, and left out.",
						    row->line));
		return NULL;
	}
	if (log_layout_stamp(layout, row, pass->decimal_mark, &stamp))
		wrong = log_timing_next(&pass->timing, &stamp, &reading.time);
	if (wrong) {
		bool is_words = !has_digit(log_cell(row, layout->time)) || *row->cells[0] == '#';

		take_unreadable(pass, row, is_words ? NULL : wrong_cell(row, layout->time, wrong));
		return NULL;
	}
	if (pass->unreadable)
		return xstrdup(pass->unreadable);
	if (layout->width && row->count > layout->width && has_digit(row->cells[layout->width]))
		return xasprintf("line %" PRIu64
				 " has %zu cells and the header %zu; a number with a "
				 "comma must be in quotes, or the delimiter a semicolon",
				 row->line, row->count, layout->width);
	pass->last_width = row->count;
	error = read_value(pass, row, &reading.value);
	if (!error && isnan(reading.value))
		leave_out(&pass->empty, row);
	return error || isnan(reading.value) ? error : add_reading(pass, row, reading);
}

static void note_rows(struct power_log *log, struct left_out rows, const char *lack)
{
	if (rows.count == 1)
		power_log_note(log, xasprintf("Line %" PRIu64 " has no %s, and is left out.",
					      rows.first_line, lack));
	else if (rows.count)
		power_log_note(log, xasprintf("%" PRIu64 " rows have no %s, and are left out; the "
					      "first is line %" PRIu64 ".",
					      rows.count, lack, rows.first_line));
}

static char *conclude(struct pass *pass, const struct log_options *options)
{
	struct power_log *log = pass->log;

	log->readings.is_reversed = pass->direction < 0;
	if (log->readings.error)
		return scratch_trouble(log->readings.error);
	if (!pass->direction && pass->unreadable)
		return xstrdup(pass->unreadable);
	if (!pass->direction)
		return xasprintf("%s has %s, and energy needs two at different times",
				 log->layout.value_name,
				 log->readings.count ? "readings at one time" : "no readings");
	note_rows(log, pass->other, "time");
	note_rows(log, pass->empty, "reading");
	return log_steps_survey(log, options->max_gap_ns) ?: log_timing_doubt(&pass->timing);
}

static void choose_unit(struct pass *pass, const struct log_options *options)
{
	const struct log_heading *heading = &pass->layout->value_heading;

	pass->unit = options->power_unit.quantity ? options->power_unit : heading->unit;
	if (pass->unit.quantity <= LOG_TIME)
		pass->unit = (struct log_unit){ 0 };
	pass->log->quantity = pass->unit.quantity;
	pass->assumed_watts = !pass->unit.quantity && heading->quantity == LOG_POWER &&
			      !heading->has_unknown_unit;
	if (pass->assumed_watts)
		pass->unit = (struct log_unit){ LOG_POWER, 1 };
	pass->timing.unit_ns = options->time_unit.size;
	if (!pass->timing.unit_ns && pass->layout->time_heading.unit.quantity == LOG_TIME)
		pass->timing.unit_ns = pass->layout->time_heading.unit.size;
}

char *power_log_read(struct power_log *log, FILE *file, const struct log_options *options)
{
	struct pass pass = { .log = log, .layout = &log->layout, .timing.log = log };
	struct log_spelling spelling;
	const struct log_row *row;
	struct log_rows *rows;
	char *error, *damage;

	tzset();
	*log = (struct power_log){ 0 };
	error = log_layout_find(&log->layout, file, options)
			?: log_spelling_find(&spelling, file, &log->layout, options);
	if (error)
		return error;
	pass.decimal_mark = spelling.decimal_mark;
	pass.timing.date_order = spelling.date_order;
	choose_unit(&pass, options);

	rows = log_rows_open(file, log->layout.delimiter);
	while (!error && (row = log_rows_next(rows)))
		if (row->line >= log->layout.first_line)
			error = take_row(&pass, row);
	damage = log_rows_close(rows);
	error = error ?: damage ?: conclude(&pass, options);
	free(pass.first_meter);
	free(pass.unreadable);
	return error;
}

void power_log_release(struct power_log *log)
{
	log_layout_release(&log->layout);
	log_readings_release(&log->readings);
	for (size_t i = 0; i < log->note_count; i++)
		free(log->notes[i]);
	free(log->notes);
}
