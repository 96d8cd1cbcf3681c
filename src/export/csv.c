// SPDX-License-Identifier: GPL-2.0-only
/* Reports as CSV files. The timeline is written a page at a time, however long it is. */
#include "export/export.h"
#include "export/staging.h"

static void add_up_pages(struct fold *fold, struct tally *all)
{
	for (size_t i = 0; i < slices_count(&fold->slices); i++) {
		if (i % SPOOL_PAGE == 0)
			slices_recall(&fold->slices, i);
		tally_add(all, stretch_of_slice(fold, i).tally);
	}
}

static void write_page(const struct export_job *job, struct fold *fold, struct stretch whole,
		       size_t first, FILE *out)
{
	size_t count = MIN(slices_count(&fold->slices) - first, SPOOL_PAGE);
	/* A stretch without length makes no row. This one gives every page all the columns. */
	struct stretch stretches[1 + SPOOL_PAGE] = { whole };
	struct report_input input = { .catalog = &fold->catalog,
				      .stretches = stretches,
				      .count = 1 + count,
				      .query = &(struct query){ 0 } };
	struct table table;

	stretches[0].to = whole.from;
	slices_recall(&fold->slices, first);
	for (size_t i = 0; i < count; i++)
		stretches[1 + i] = stretch_of_slice(fold, first + i);
	free(report_run(report_named("timeline"), &input, &table));
	if (!first)
		render_csv_header(out, &table, &job->csv);
	render_csv_rows(out, &table, &job->csv);
	table_release(&table);
}

static char *write_timeline(struct export_job *job, FILE *out)
{
	struct fold_options options = report_fold_options(report_named("timeline"));
	struct tally all = { 0 };
	struct fold fold;
	struct stretch whole = { .catalog = &fold.catalog,
				 .tally = &all,
				 .from = job->begin,
				 .to = job->end,
				 .machine_wide = true };
	char *error;

	options.step = job->step;
	options.spooled = true;
	error = export_fold(job, &fold, options);
	if (!error) {
		add_up_pages(&fold, &all);
		export_find_caveats(job, &whole);
		error = spool_error(fold.slices.spool);
	}
	for (size_t i = 0; !error && !ferror(out) && i < slices_count(&fold.slices);
	     i += SPOOL_PAGE) {
		write_page(job, &fold, whole, i, out);
		error = spool_error(fold.slices.spool);
	}
	tally_release(&all);
	fold_release(&fold);
	return error;
}

/* With "explains", an empty table gets its reason among the caveats. */
static void write_table(struct export_job *job, const struct fold *fold,
			const struct report *report, bool explains, FILE *out)
{
	struct stretch whole = stretch_of_slice(fold, 0);
	struct table table;

	export_report(job, fold, report, NULL, &table);
	render_csv(out, &table, &job->csv);
	if (table.warning)
		caveats_add(&job->caveats, xasprintf("%s: %s", report->name, table.warning));
	else if (explains && !table.row_count && report->needs)
		caveats_add_no_rows(&job->caveats, &whole, report->needs);
	table_release(&table);
}

/* With a pass over the result to itself. */
static char *write_report(struct export_job *job, const struct report *report, FILE *out)
{
	static const struct query as_it_is;
	struct fold fold;
	char *error;

	if (report->slicing == SLICE_BY_STEP)
		return write_timeline(job, out);
	error = export_fold_for_reports(job, &fold, lean_fold_options(report, &as_it_is),
					report_shows_code(report, &as_it_is));
	if (!error)
		write_table(job, &fold, report, true, out);
	fold_release(&fold);
	return error;
}

char *export_csv(struct export_job *job, FILE *out)
{
	if (streq(job->table, "sleeps"))
		return export_sleeps(job, out);
	return write_report(job, report_named(job->table ?: "timeline"), out);
}

static char *stage_table(const char *folder, const char *name, FILE **out)
{
	AUTO_FREE char *path = xasprintf("%s/%s.csv", folder, name);

	return staging_add_file(path, out);
}

static char *write_whole_tables(struct export_job *job, const char *folder)
{
	struct fold fold;
	char *error = export_fold_for_reports(job, &fold,
					      (struct fold_options){ .attribute = true }, true);
	FILE *out;

	for (size_t i = 0; !error && i < report_count; i++) {
		if (reports[i].slicing != SLICE_WHOLE || !export_includes(&reports[i]))
			continue;
		error = stage_table(folder, reports[i].name, &out);
		if (!error)
			write_table(job, &fold, &reports[i], false, out);
	}
	fold_release(&fold);
	return error;
}

char *export_csv_folder(struct export_job *job, const char *folder)
{
	char *error = staging_add_folder(folder);
	FILE *out;

	if (job->table)
		return error ?: stage_table(folder, job->table, &out) ?: export_csv(job, out);
	for (size_t i = 0; !error && i < report_count; i++)
		if (reports[i].slicing != SLICE_WHOLE)
			error = stage_table(folder, reports[i].name, &out)
					?: write_report(job, &reports[i], out);
	return error ?: write_whole_tables(job, folder);
}
