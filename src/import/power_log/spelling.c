// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/spelling.h"

#include "import/power_log/number.h"

#include <inttypes.h>

/* Where the delimiter suggests a mark, a number must speak against it within so many rows. */
#define PATIENCE_ROWS 1000

struct survey {
	struct log_spelling *spelling;
	const struct log_layout *layout;
	bool needs_order;
	char usual_mark;
	struct log_stamp last;
	char *number_doubt, *date_doubt;
};

static void survey_numbers(struct survey *survey, const struct log_row *row)
{
	const struct log_layout *layout = survey->layout;
	const char *value = log_cell(row, layout->value), *time = log_cell(row, layout->time);
	const char *cell = log_number_mark(value) ? value : time;
	char mark = log_number_mark(cell);

	if (mark == MARK_AMBIGUOUS && !survey->number_doubt &&
	    !(survey->usual_mark && strchr(cell, survey->usual_mark)))
		survey->number_doubt =
			xasprintf("line %" PRIu64 ": '%.60s' may have decimals or thousands; say "
				  "which with -decimal-mark point or -decimal-mark comma",
				  row->line, cell);
	for (size_t i = 0; mark == MARK_AMBIGUOUS && i < row->count; i++)
		mark = (char)(log_number_mark(row->cells[i]) ?: mark);
	if (mark != MARK_AMBIGUOUS)
		survey->spelling->decimal_mark = mark;
}

static bool passes_midnight(const struct log_stamp *a, const struct log_stamp *b,
			    enum date_order order)
{
	int64_t from, to;

	return log_stamp_ns(a, order, &from) && log_stamp_ns(b, order, &to) &&
	       llabs(to - from) < NS_PER_DAY;
}

static void survey_date(struct survey *survey, const struct log_row *row)
{
	const struct log_stamp *last = &survey->last;
	enum date_order *order = &survey->spelling->date_order;
	struct log_stamp stamp;

	if (!log_layout_stamp(survey->layout, row, '.', &stamp) || !stamp.has_date) {
		survey->needs_order = last->has_date;
		return;
	}
	*order = stamp.order;
	if (!*order && last->has_date &&
	    (stamp.first != last->first || stamp.second != last->second)) {
		if (passes_midnight(last, &stamp, DATE_DAY_FIRST))
			*order = DATE_DAY_FIRST;
		else if (passes_midnight(last, &stamp, DATE_MONTH_FIRST))
			*order = DATE_MONTH_FIRST;
		else if (!survey->date_doubt)
			survey->date_doubt = xasprintf(
				"line %" PRIu64 ": in %d/%d/%d, the day or the month may be first; "
				"say which with -date-order dmy or -date-order mdy",
				row->line, stamp.first, stamp.second, stamp.year);
	}
	survey->needs_order = !*order;
	survey->last = stamp;
}

char *log_spelling_find(struct log_spelling *spelling, FILE *file, const struct log_layout *layout,
			const struct log_options *options)
{
	struct log_rows *rows = log_rows_open(file, layout->delimiter);
	struct survey survey = { .spelling = spelling, .layout = layout };
	const struct log_row *row;
	bool needs_mark = true;
	char *doubt;

	*spelling = (struct log_spelling){ options->decimal_mark, options->date_order };
	if (layout->is_labelled && !spelling->date_order)
		spelling->date_order = DATE_MONTH_FIRST;
	survey.needs_order = !spelling->date_order;
	survey.usual_mark = layout->delimiter == ';' ? ',' : '.';
	while ((needs_mark || survey.needs_order) && (row = log_rows_next(rows))) {
		if (row->line < layout->first_line)
			continue;
		if (!spelling->decimal_mark)
			survey_numbers(&survey, row);
		if (survey.needs_order)
			survey_date(&survey, row);
		needs_mark = !spelling->decimal_mark &&
			     (survey.number_doubt || layout->delimiter != ',' ||
			      row->line < layout->first_line + PATIENCE_ROWS);
	}
	free(log_rows_close(rows));
	doubt = xstrdup(!spelling->decimal_mark && survey.number_doubt ? survey.number_doubt
			: survey.needs_order			       ? survey.date_doubt
								       : NULL);
	spelling->decimal_mark = (char)(spelling->decimal_mark ?: survey.usual_mark);
	free(survey.number_doubt);
	free(survey.date_doubt);
	return doubt;
}
