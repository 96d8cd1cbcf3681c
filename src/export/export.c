// SPDX-License-Identifier: GPL-2.0-only
/* What the formats share: the passes over a result. */
#include "export/export.h"

static void note_clock(struct fold_observer *observer, const struct pp_record *record)
{
	struct export_job *job = container_of(observer, struct export_job, surveyor);

	if (record->kind != PP_RECORD_CLOCK || job->has_clock)
		return;
	job->has_clock = true;
	job->boottime_offset = MAX(record->clock.boottime, record->time) - record->time;
}

char *export_begin(struct export_job *job)
{
	/* With an empty range, no detail is unpacked. */
	struct fold_options options = { .range_from = FOREVER,
					.range_to = FOREVER,
					.machine_wide = true,
					.observer = &job->surveyor };
	const struct schedule *schedule = &job->survey.catalog.schedule;
	uint64_t length;
	char *error;

	job->surveyor.record = note_clock;
	error = fold_result(&job->survey, &options, job->search.result);
	if (error)
		return error;
	length = schedule->horizon - MIN(schedule->origin, schedule->horizon);
	if (!schedule->origin || !length)
		return xasprintf("%s holds no measurement", job->search.result);
	if (job->range_from >= length)
		return xasprintf("-time-filter starts after the end of this result, at %.3f s",
				 to_seconds(length));
	/* A result that is still growing must end at the same time in every pass. */
	job->range_to = MIN(job->range_to, length);
	job->begin = schedule->origin + job->range_from;
	job->end = schedule->origin + job->range_to;
	return NULL;
}

void export_release(struct export_job *job)
{
	fold_release(&job->survey);
	caveats_release(&job->code_caveats);
	caveats_release(&job->caveats);
}

char *export_fold(const struct export_job *job, struct fold *fold, struct fold_options options)
{
	options.range_from = job->range_from;
	options.range_to = job->range_to;
	return fold_result(fold, &options, job->search.result);
}

char *export_fold_for_reports(struct export_job *job, struct fold *fold,
			      struct fold_options options, bool names_code)
{
	char *error = export_fold(job, fold, options);
	AUTO_FREE struct stretch *stretches = NULL;

	if (!error && names_code)
		error = symbols_load(&fold->catalog, &job->search);
	if (error)
		return error;
	stretches = stretches_of(fold);
	caveats_release(&job->caveats);
	caveats_find(&job->caveats, &fold->catalog, stretches, slices_count(&fold->slices));
	if (names_code && fold->catalog.code.modules)
		caveats_find_in_code(&job->code_caveats, &fold->catalog,
				     !catalog_provides(&fold->catalog, "hotspots"));
	return NULL;
}

void export_find_caveats(struct export_job *job, const struct stretch *stretch)
{
	caveats_release(&job->caveats);
	caveats_find(&job->caveats, stretch->catalog, stretch, 1);
}

void export_report(const struct export_job *job, const struct fold *fold,
		   const struct report *report, const struct query *query, struct table *table)
{
	static const struct query as_it_is;
	AUTO_FREE struct stretch *stretches = stretches_of(fold);
	struct report_input input = { .catalog = &fold->catalog,
				      .stretches = stretches,
				      .count = slices_count(&fold->slices),
				      .query = query ?: &as_it_is,
				      .search = &job->search,
				      .skip_frames = job->skip_frames };

	/* Only a user's query can be wrong. */
	free(report_run(report, &input, table));
}

bool export_includes(const struct report *report)
{
	return report->build != build_source && report->build != build_assembly;
}

static const struct thread *at_the_end(struct export_job *job, const struct thread *thread)
{
	return thread ? tasks_thread_at(&job->survey.catalog.tasks, thread->key, thread->born)
		      : NULL;
}

struct cause export_cause(struct export_job *job, const struct cause *cause)
{
	struct cause known = { .key = cause->key };

	known.key.thread = at_the_end(job, cause->key.thread);
	known.key.waker = at_the_end(job, cause->key.waker);
	return known;
}
