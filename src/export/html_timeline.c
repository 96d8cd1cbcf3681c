// SPDX-License-Identifier: GPL-2.0-only
/* The page's timeline, in as fine steps as its bytes allow, and each CPU's load in the same. */
#include "export/html.h"

#define MOST_STEPS 3000
#define LOAD_ROWS 256
/* A cell and its comma, and the columns that only the detail shows a result to have. */
#define CELL_BYTES 13
#define DETAIL_COLUMNS 6
#define HEAD_BYTES (60 * KB)

/* A step's share of busy time, by its square root, so that a light load shows. */
static const char shades[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz+";

struct load {
	struct fold_observer observer;
	uint64_t begin, step;
	size_t steps;
	unsigned int cpus_per_row;
	struct load_cell {
		float busy, known;
	} * rows[LOAD_ROWS];
};

static void add_load(struct fold_observer *observer, enum tally_kind kind,
		     const struct pp_record *record, struct piece piece)
{
	struct load *load = container_of(observer, struct load, observer);
	unsigned int row = record->cpu / load->cpus_per_row;
	size_t step = (piece.from - load->begin) / load->step;

	if ((kind != TALLY_BUSY && kind != TALLY_IDLE) || row >= LOAD_ROWS || step >= load->steps)
		return;
	load->rows[row] = load->rows[row] ?: xcalloc(load->steps, sizeof(struct load_cell));
	load->rows[row][step].known += (float)(piece.to - piece.from);
	if (kind == TALLY_BUSY)
		load->rows[row][step].busy += (float)(piece.to - piece.from);
}

static void put_load(FILE *out, const struct load *load)
{
	const char *comma = "";

	fprintf(out, "{\"shades\":\"%s\",\"cpus_per_row\":%u,\"rows\":[", shades,
		load->cpus_per_row);
	for (unsigned int row = 0; row < LOAD_ROWS; row++) {
		if (!load->rows[row])
			continue;
		fprintf(out, "%s\n[%u,\"", comma, row * load->cpus_per_row);
		for (size_t i = 0; i < load->steps; i++) {
			double busy = ratio(load->rows[row][i].busy, load->rows[row][i].known);

			fputc(isnan(busy)
				      ? ' '
				      : shades[lround(sqrt(fmin(busy, 1)) * (sizeof(shades) - 2))],
			      out);
		}
		fputs("\"]", out);
		comma = ",";
	}
	fputs("]}", out);
}

/* In 10,000ths, how much of each step the CPUs were seen for: their figures are over that. */
static void put_seen(FILE *out, const struct fold *fold)
{
	for (size_t i = 0; i < slices_count(&fold->slices); i++) {
		struct stretch stretch = stretch_of_slice(fold, i);
		struct figures figures;

		figures_compute(&figures, &stretch);
		fprintf(out, "%s%.0f", i ? "," : "[",
			1e4 * fmin(fmax(ratio(figures.watched_s, figures.duration_s), 0), 1));
	}
	fputc(']', out);
}

/* One, two or five times a power of ten. */
static uint64_t choose_step(struct export_job *job)
{
	const struct catalog *catalog = &job->survey.catalog;
	uint64_t length = job->end - job->begin, finest = 100 * NS_PER_US;
	struct stretch nothing = { .catalog = catalog, .tally = &(struct tally){ 0 } };
	struct table table = { 0 };
	size_t steps;

	build_timeline(&table, &(struct report_input){ catalog, &nothing, .count = 1 });
	steps = (TIMELINE_BYTES - HEAD_BYTES) / CELL_BYTES /
		MIN(table.column_count + DETAIL_COLUMNS, MOST_COLUMNS);
	table_release(&table);
	/* Without a trace, nothing is known more finely than it was polled. */
	if (!catalog_provides(catalog, "wakeups"))
		finest = MAX(finest, job->survey.slices.step);
	finest = MAX(finest,
		     length / MIN(steps, MOST_STEPS) + (length % MIN(steps, MOST_STEPS) != 0));
	for (uint64_t power = 1; power <= FOREVER / 10; power *= 10)
		if (5 * power >= finest)
			return power * (power >= finest ? 1 : 2 * power >= finest ? 2 : 5);
	return finest;
}

char *html_timeline(struct export_job *job, FILE *out)
{
	const struct report *report = report_named("timeline");
	struct fold_options options = report_fold_options(report);
	struct load load = { .observer.time = add_load,
			     .begin = job->begin,
			     .step = choose_step(job),
			     .cpus_per_row =
				     MAX(howmany(job->survey.catalog.cpu_end, LOAD_ROWS), 1) };
	struct table table;
	struct fold fold;
	char *error;

	_Static_assert((LOAD_ROWS + 6L) * (MOST_STEPS + 20) < LOAD_BYTES, "the load must fit");
	load.steps = (job->end - job->begin - 1) / load.step + 1;
	options.step = load.step;
	options.observer = &load.observer;
	error = export_fold(job, &fold, options);
	if (!error) {
		export_report(job, &fold, report, NULL, &table);
		fprintf(out, ",\n\"step_s\":%.9g,\"timeline\":", to_seconds(load.step));
		json_table(out, "timeline", &table, ftell(out) + TIMELINE_BYTES);
		table_release(&table);
		fputs(",\n\"load\":", out);
		put_load(out, &load);
		fputs(",\n\"seen\":", out);
		put_seen(out, &fold);
	}
	for (size_t row = 0; row < LOAD_ROWS; row++)
		free(load.rows[row]);
	fold_release(&fold);
	return error;
}
