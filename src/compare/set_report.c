// SPDX-License-Identifier: GPL-2.0-only
#include "compare/set_report.h"

#include "report/blend.h"

struct progress {
	struct set_report *job;
	struct side sides[2];
	bool *filters_used;
	char *subject;
};

/* Left to itself, each run would list its own hottest function. */
static void choose_subject(struct progress *progress, struct report_input input)
{
	struct table hottest;

	input.query = &(struct query){ .group_by = "function", .limit = 1 };
	free(report_run(report_named("hotspots"), &input, &hottest));
	progress->subject = xstrdup(hottest.row_count ? hottest.cells->text : NULL);
	progress->job->query.subject = progress->subject;
	table_release(&hottest);
}

static char *match_run(struct progress *progress, struct side *side, const struct fold *fold)
{
	struct set_report *job = progress->job;
	AUTO_FREE struct stretch *stretches = stretches_of(fold);
	struct report_input input = { &fold->catalog, stretches,    slices_count(&fold->slices),
				      &job->query,    &job->search, job->skip_frames };
	struct matched *matched = APPEND(side->runs, side->count);
	struct caveats caveats;
	char *error;

	if (!job->query.subject && list_has("source,assembly", job->report->name))
		choose_subject(progress, input);
	error = match_report(matched, job->report, &input, progress->filters_used);
	job->is_misused = error;
	caveats_of_report(&caveats, job->report, &input, &matched->rows, job->wants_hints);
	caveats_merge(&job->caveats, &caveats, job->search.result);
	return error;
}

static char *match_set(struct progress *progress, struct side *side, const struct set *set)
{
	struct set_report *job = progress->job;
	char *error = NULL;

	caveats_find_in_set(&job->caveats, set);
	for (size_t i = 0; i < set->count && !error; i++) {
		struct fold fold;

		job->search.result = set->runs[i];
		error = fold_result(&fold, &job->options, set->runs[i]);
		/* The rows of timelines match only if they are equally long. */
		job->options.step = job->options.step ?: fold.slices.step;
		if (!error && report_shows_code(job->report, &job->query))
			error = symbols_load(&fold.catalog, &job->search);
		error = error ?: match_run(progress, side, &fold);
		fold_release(&fold);
	}
	return error;
}

static char *summarize_set(struct set_report *job, struct side *side, const struct set *set,
			   bool is_alone)
{
	struct outcomes outcomes;
	char *error = outcomes_read(&outcomes, set, job->options.range_from, job->options.range_to);

	if (!error)
		outcomes_summarize(&outcomes, is_alone, &APPEND(side->runs, side->count)->rows);
	caveats_merge(&job->caveats, &outcomes.caveats, NULL);
	outcomes_release(&outcomes);
	return error;
}

/* A figure's own name stands for its difference. The caller frees it. */
static char *column_meant(const struct table *table, const char *name)
{
	AUTO_FREE char *difference = xasprintf("%s" DIFFERENCE_SUFFIX, name);

	return xstrdup(table_column(table, difference) >= 0 ? difference : name);
}

static char *finish_query(const struct progress *progress, struct table *blend)
{
	const struct query *whole = &progress->job->query;
	struct query rest = { .limit = whole->limit };
	char *error;

	for (size_t i = 0; i < whole->filter_count; i++) {
		AUTO_FREE char *name = filter_column(whole->filters[i]);
		AUTO_FREE char *meant = column_meant(blend, name);
		AUTO_FREE char *filter = xasprintf("%s%s", meant, whole->filters[i] + strlen(name));

		if (!progress->filters_used[i])
			*APPEND(rest.filters, rest.filter_count) =
				(char *)table_intern(blend, filter);
	}
	for (size_t i = 0; i < whole->sort_count; i++) {
		AUTO_FREE char *meant = column_meant(blend, whole->sorts[i].column);

		*APPEND(rest.sorts, rest.sort_count) =
			(struct sort_key){ table_intern(blend, meant), whole->sorts[i].descending };
	}
	if (progress->job->report->build == build_summary)
		rest.group_by = whole->group_by;
	error = query_run(&rest, blend, &progress->job->table);
	progress->job->is_misused = error;
	free(rest.filters);
	free(rest.sorts);
	return error;
}

static char *blend_and_finish(const struct progress *progress, size_t count)
{
	const struct report *report = progress->job->report;
	const char *leading = match_leading_figure(report, progress->sides, count);
	AUTO_FREE char *difference = xasprintf("%s" DIFFERENCE_SUFFIX, leading ?: "");
	/* Metrics have no unit in common, and a finding changes most by coming or going. */
	const char *change = report->build == build_summary  ? CHANGE_COLUMN
			     : streq(report->name, "advice") ? ONLY_IN_COLUMN
							     : difference;
	bool is_tree = report->build == build_top_down;
	struct table blend;
	char *error;

	blend_sides(progress->sides, count, leading, &blend);
	if (count > 1)
		blend_order(&blend, change, is_tree);
	else if (match_is_ranked(progress->sides) || is_tree)
		blend_order(&blend, leading, is_tree);
	error = finish_query(progress, &blend);
	table_release(&blend);
	return error;
}

char *set_report_run(struct set_report *job, const struct set *sets, size_t count)
{
	AUTO_FREE bool *filters_used = xcalloc(job->query.filter_count, sizeof(*filters_used));
	struct progress progress = { job, .filters_used = filters_used };
	char *error = NULL;

	for (size_t i = 0; i < count && !error; i++)
		error = job->report->build == build_summary
				? summarize_set(job, &progress.sides[i], &sets[i], count == 1)
				: match_set(&progress, &progress.sides[i], &sets[i]);
	error = error ?: blend_and_finish(&progress, count);
	for (size_t i = 0; i < count; i++) {
		for (size_t run = 0; run < progress.sides[i].count; run++)
			matched_release(&progress.sides[i].runs[run]);
		free(progress.sides[i].runs);
	}
	free(progress.subject);
	job->query.subject = NULL;
	return error;
}

void set_report_release(struct set_report *job)
{
	table_release(&job->table);
	caveats_release(&job->caveats);
}
