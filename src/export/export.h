/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a result in other tools' formats. Whatever returns a text returns NULL or a message. */
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include "report/caveats.h"
#include "report/render.h"
#include "report/reports.h"

enum weighting {
	WEIGHT_TIME,
	WEIGHT_JOULES,
	WEIGHT_WAKEUPS,
	WEIGHTINGS,
};

struct export_job {
	struct search search;	       /* it names the result */
	uint64_t range_from, range_to; /* from the start of the run */
	uint64_t step;
	const regex_t *skip_frames;
	struct csv_dialect csv;
	const char *table;
	enum weighting weighting;

	/* A first pass without the detail, so that a stream can begin with what the end tells. */
	struct fold survey;
	struct fold_observer surveyor;
	uint64_t boottime_offset; /* added to a record's time, as it was at the start */
	bool has_clock;
	uint64_t begin, end; /* the range, in the recording's own times */
	struct caveats caveats, code_caveats;
};

/* Takes the survey. Release it even if that fails. */
char *export_begin(struct export_job *job);
void export_release(struct export_job *job);

/* As fold_result(), over the export's range. */
char *export_fold(const struct export_job *job, struct fold *fold, struct fold_options options);
/* The same, and keeps the caveats. With "names_code", it loads the symbols. */
char *export_fold_for_reports(struct export_job *job, struct fold *fold,
			      struct fold_options options, bool names_code);
/* Keeps what there is to say about a stretch that covers the range. */
void export_find_caveats(struct export_job *job, const struct stretch *stretch);
/* A report from a fold that is sliced as it needs. "query" may be NULL. */
void export_report(const struct export_job *job, const struct fold *fold,
		   const struct report *report, const struct query *query, struct table *table);
/* Whether a report is a table of the whole result, and not a listing of one function. */
bool export_includes(const struct report *report);
/* A cause from the middle of a fold, with the survey's threads: as reports name them at the end. */
struct cause export_cause(struct export_job *job, const struct cause *cause);

char *export_csv(struct export_job *job, FILE *out);
/* Every table, each into a staged file. */
char *export_csv_folder(struct export_job *job, const char *folder);
char *export_sleeps(struct export_job *job, FILE *out);
char *export_perfetto(struct export_job *job, FILE *out);
char *export_folded(struct export_job *job, FILE *out);
char *export_html(struct export_job *job, FILE *out);

#endif
