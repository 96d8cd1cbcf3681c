// SPDX-License-Identifier: GPL-2.0-only
/* A row for each sleep, in the order in which they ended. */
#include "export/export.h"
#include "report/samples.h"
#include "report/sleep_site.h"

/* The cause of a sleep that ended just before a flush comes with the next one. */
#define LATEST_CAUSE (2 * NS_PER_S)
/* Bounds the memory if no flush comes for this many sleeps, at the price of their order. */
#define MOST_WAITING (1U << 21)
/* Three times, a CPU and their delimiters. */
#define FIGURES_SIZE 96

static const struct column figure_columns[] = {
	{ .name = "start_s" },
	{ .name = "end_s" },
	{ .name = "seconds" },
	{ .name = "cpu" },
};

static const struct column state_columns[] = {
	{ .name = "state", COLUMN_TEXT },
	{ .name = "index", COLUMN_INTEGER },
};

static const struct column cause_columns[] = {
	{ .name = "kind", COLUMN_TEXT },
	{ .name = "cause", COLUMN_TEXT },
	THREAD_COLUMNS,
	{ .name = "waker", COLUMN_TEXT },
	{ .name = "function", COLUMN_TEXT },
	{ .name = "source-line", COLUMN_TEXT },
};

struct sleep {
	uint64_t end, start;
	const struct cause *cause;
	uint32_t cpu, state;
};

/* A part of a row that many have in common. */
struct cells {
	uint64_t key; /* the address of a cause, or a CPU and a state */
	char *text;
	size_t size;
	UT_hash_handle hh;
};

struct listing {
	struct fold_observer observer;
	struct export_job *job;
	FILE *out;
	struct sleep *waiting;
	size_t waiting_count;
	struct sleep
		*open; /* by CPU: the last checkpoint; without an end if the sleep came whole */
	unsigned int cpu_end;
	struct cells *states, *causes;
};

/* Its text is NULL the first time. */
static struct cells *cells_for(struct cells **known, uint64_t key)
{
	struct cells *cells;

	hash_find(*known, &key, cells);
	if (!cells) {
		cells = xcalloc(1, sizeof(*cells));
		cells->key = key;
		hash_add(*known, cells);
	}
	return cells;
}

static void render(const struct listing *listing, struct cells *cells, const struct column *columns,
		   size_t count, const union cell *row)
{
	AUTO_FCLOSE FILE *text = open_memstream(&cells->text, &cells->size);
	struct table table = { 0 };

	table_add_columns(&table, columns, count);
	table_add_row(&table, row);
	render_csv_rows(text, &table, &listing->job->csv);
	table_release(&table);
}

static const struct cells *state_cells(struct listing *listing, const struct sleep *sleep)
{
	struct cells *cells = cells_for(&listing->states,
					(uint64_t)sleep->cpu * PP_MAX_IDLE_STATES + sleep->state);
	char buffer[16];

	if (cells->text)
		return cells;
	render(listing, cells, state_columns, ARRAY_SIZE(state_columns),
	       (union cell[]){ TEXT(catalog_state_name(&listing->job->survey.catalog, sleep->cpu,
						       sleep->state, buffer)),
			       NUMBER(sleep->state) });
	cells->text[cells->size - 1] = listing->job->csv.delimiter;
	return cells;
}

static const struct cells *cause_cells(struct listing *listing, const struct cause *cause)
{
	struct cells *cells = cells_for(&listing->causes, (uintptr_t)cause);
	struct export_job *job = listing->job;
	struct verdict verdict = { 0 };
	struct sleep_site site = { 0 };

	if (cells->text)
		return cells;
	if (cause) {
		struct cause known = export_cause(job, cause);

		cause_judge(&known, &job->survey.catalog, &verdict);
		site = sleep_site_of(&job->survey.catalog.code, cause->key.code.stack,
				     job->skip_frames, false);
	}
	render(listing, cells, cause_columns, ARRAY_SIZE(cause_columns),
	       (union cell[]){ TEXT(verdict.kind), TEXT(cause ? verdict.cause : NULL),
			       THREAD_CELLS(verdict.thread), TEXT(thread_name(verdict.waker)),
			       TEXT(site.function), TEXT(site.source_line) });
	sleep_site_release(&site);
	return cells;
}

/* Writes backwards from "at", as printf() would take most of the export's time. */
static char *before_number(char *at, uint64_t number, int decimals, const struct csv_dialect *csv)
{
	char point = csv->decimal_comma ? ',' : '.';
	bool quoted = decimals && point == csv->delimiter;

	*--at = csv->delimiter;
	if (quoted)
		*--at = '"';
	for (; number || decimals >= 0; number /= 10) {
		*--at = (char)('0' + number % 10);
		if (!--decimals)
			*--at = point;
	}
	if (quoted)
		*--at = '"';
	return at;
}

static void write_row(struct listing *listing, const struct sleep *sleep)
{
	const struct export_job *job = listing->job;
	const struct schedule *schedule = &job->survey.catalog.schedule;
	const struct cells *state = state_cells(listing, sleep);
	const struct cells *cause = cause_cells(listing, sleep->cause);
	char figures[FIGURES_SIZE], *end = figures + sizeof(figures), *at;

	at = before_number(end, sleep->cpu, 0, &job->csv);
	at = before_number(at, schedule_measured_ns(schedule, sleep->start, sleep->end), 9,
			   &job->csv);
	at = before_number(at, sleep->end - schedule->origin, 9, &job->csv);
	at = before_number(at, sleep->start - schedule->origin, 9, &job->csv);
	fwrite(at, end - at, 1, listing->out);
	fwrite(state->text, state->size, 1, listing->out);
	fwrite(cause->text, cause->size, 1, listing->out);
}

/* Writes those that ended by "time". The rest are sorted only when their turn comes. */
static void write_until(struct listing *listing, uint64_t time)
{
	struct sleep *waiting = listing->waiting;
	size_t due = 0;

	for (size_t i = 0; i < listing->waiting_count; i++) {
		struct sleep sleep = waiting[i];

		if (sleep.end > time)
			continue;
		waiting[i] = waiting[due];
		waiting[due++] = sleep;
	}
	if (!due)
		return;
	sort_by_first(waiting, due, sizeof(*waiting));
	for (size_t i = 0; i < due; i++)
		write_row(listing, &waiting[i]);
	listing->waiting_count -= due;
	memmove(waiting, waiting + due, listing->waiting_count * sizeof(*waiting));
}

/* Cuts it to the range, and drops it if no report would count it. */
static void add(struct listing *listing, struct sleep sleep)
{
	const struct export_job *job = listing->job;

	sleep.start = MAX(sleep.start, job->begin);
	if (!sleep.cause &&
	    !schedule_measured_ns(&job->survey.catalog.schedule, sleep.start,
				  MIN(sleep.end + (sleep.end == sleep.start), job->end)))
		return;
	sleep.end = MIN(sleep.end, job->end);
	*APPEND(listing->waiting, listing->waiting_count) = sleep;
	if (listing->waiting_count >= MOST_WAITING)
		write_until(listing, FOREVER);
}

static struct sleep sleep_of(const struct pp_record *record, const struct cause *cause)
{
	return (struct sleep){ record->time, record->start, cause, record->cpu,
			       MIN(record->sleep.state, PP_MAX_IDLE_STATES - 1) };
}

/* A checkpoint is a row only if the end of its sleep never comes. */
static void on_record(struct fold_observer *observer, const struct pp_record *record)
{
	struct listing *listing = container_of(observer, struct listing, observer);
	struct sleep *open;

	if (record->kind != PP_RECORD_SLEEP)
		return;
	while (listing->cpu_end <= record->cpu)
		(void)APPEND(listing->open, listing->cpu_end);
	open = &listing->open[record->cpu];
	if (open->end && open->start != record->start)
		add(listing, *open);
	/* An edge can send a sleep ahead of its last checkpoint. */
	if (!(record->sleep.flags & PP_SPAN_OPEN))
		*open = (struct sleep){ .start = record->start };
	else if (open->end || open->start != record->start)
		*open = sleep_of(record, NULL);
}

static void on_sleep(struct fold_observer *observer, const struct pp_record *record,
		     const struct cause *cause)
{
	if (!(record->sleep.flags & PP_SPAN_OPEN))
		add(container_of(observer, struct listing, observer), sleep_of(record, cause));
}

static void on_watermark(struct fold_observer *observer, uint64_t time)
{
	struct listing *listing = container_of(observer, struct listing, observer);

	write_until(listing, MIN(time - MIN(time, LATEST_CAUSE), listing->job->end - 1));
}

static void write_header(const struct listing *listing)
{
	struct table table = { 0 };

	table_add_columns(&table, figure_columns, ARRAY_SIZE(figure_columns));
	table_add_columns(&table, state_columns, ARRAY_SIZE(state_columns));
	table_add_columns(&table, cause_columns, ARRAY_SIZE(cause_columns));
	render_csv_header(listing->out, &table, &listing->job->csv);
	table_release(&table);
}

static void free_cells(struct cells *cells)
{
	free(cells->text);
	free(cells);
}

char *export_sleeps(struct export_job *job, FILE *out)
{
	struct listing listing = { .observer = { on_record, NULL, on_sleep, on_watermark },
				   .job = job,
				   .out = out };
	struct catalog *catalog = &job->survey.catalog;
	struct stretch whole;
	struct fold fold;
	char *error =
		catalog_info(catalog, "wake_stacks") ? symbols_load(catalog, &job->search) : NULL;

	if (error)
		return error;
	write_header(&listing);
	error = export_fold(
		job, &fold,
		(struct fold_options){ .machine_wide = true, .observer = &listing.observer });
	for (unsigned int cpu = 0; cpu < listing.cpu_end; cpu++)
		if (listing.open[cpu].end)
			add(&listing, listing.open[cpu]);
	write_until(&listing, FOREVER);
	if (!error && (catalog_lacks(catalog, "sleeps") ||
		       (!listing.states && !catalog_provides(catalog, "wakeups")))) {
		AUTO_FREE char *why = why_missing(catalog, "wakeups");

		error = xasprintf("this result has no sleeps: %s", why);
	}
	whole = stretch_of_slice(&fold, 0);
	export_find_caveats(job, &whole);
	fold_release(&fold);
	hash_release(listing.states, free_cells);
	hash_release(listing.causes, free_cells);
	free(listing.waiting);
	free(listing.open);
	return error;
}
