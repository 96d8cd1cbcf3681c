// SPDX-License-Identifier: GPL-2.0-only
#include "compare/outcomes.h"

#include "report/reports.h"

#define PROCESSOR_STEP_S 0.001
#define SENSOR_STEP_S 0.1
#define BATTERY_STEP_S 1.0
#define MOST_UNSEEN_SHARE 0.01
#define SELDOM_IDLE_PERCENT 80

static double meter_step(const struct catalog *catalog)
{
	double step = 0;

	hash_for_each(counter, catalog->counters) {
		if (!(counter->about.flags & PP_COUNTER_IN_TOTAL))
			continue;
		if (streq(counter->source, "battery"))
			step = fmax(step, BATTERY_STEP_S);
		else if (counter->about.coverage != PP_COVERS_PROCESSOR ||
			 (counter->about.flags & PP_COUNTER_LEVEL))
			step = fmax(step, SENSOR_STEP_S);
		else
			step = fmax(step, PROCESSOR_STEP_S);
	}
	return step;
}

static double own_wakeups(const struct stretch *stretch)
{
	struct verdict verdict;
	double count = 0;

	hash_for_each(entry, stretch->tally->entries) {
		if (entry->key.kind != TALLY_WAKEUP)
			continue;
		cause_judge(entry->key.subject, stretch->catalog, &verdict);
		if (streq(verdict.cause, "powerprof"))
			count += (double)entry->sums.count;
	}
	return count;
}

/* A loss is dated by when it was noticed, so one outside the range may have cost records in it. */
struct losses {
	struct fold_observer observer;
	double count;
};

static void count_losses(struct fold_observer *observer, const struct pp_record *record)
{
	if (record->kind == PP_RECORD_LOST)
		container_of(observer, struct losses, observer)->count +=
			(double)record->lost.count;
}

static void describe_run(struct outcome *outcome, const struct stretch *stretch, double lost)
{
	const struct catalog *catalog = stretch->catalog;
	struct figures figures;

	*outcome = (struct outcome){ .own_wakeups = own_wakeups(stretch),
				     .lost = lost,
				     .meter_step_s = meter_step(catalog),
				     .cut_off = !catalog->ended || catalog_info(catalog, "cut_off"),
				     .damaged = catalog->damaged_places,
				     .limited = catalog->schedule.data_limit,
				     .has_stacks = catalog_info(catalog, "wake_stacks"),
				     .no_energy = why_no_energy(catalog) };
	outcome->no_wakeups = catalog_provides(catalog, "wakeups") && !catalog->tasks.has_app
				      ? xstrdup("the collection had no app or target")
				      : why_missing(catalog, "wakeups");
	figures_compute(&figures, &(struct stretch){ catalog, NULL, stretch->tally, stretch->from,
						     stretch->to, false });
	outcome->unseen = figures.usage.traced ? 1 - figures.watched_s / figures.duration_s : 0;
	build_summary(&outcome->summary, &(struct report_input){ catalog, stretch, .count = 1 });
}

char *outcomes_read(struct outcomes *outcomes, const struct set *set, uint64_t range_from,
		    uint64_t range_to)
{
	struct fold_options options = report_fold_options(report_named("summary"));
	char *error = NULL;

	*outcomes = (struct outcomes){ .set = set };
	options.tasks_anywhere = options.without_code = true;
	options.range_from = range_from;
	options.range_to = range_to;
	caveats_find_in_set(&outcomes->caveats, set);
	for (size_t i = 0; i < set->count && !error; i++) {
		struct losses losses = { .observer.record = count_losses };
		struct fold fold;

		options.observer = &losses.observer;
		error = fold_result(&fold, &options, set->runs[i]);
		if (!error) {
			struct stretch whole = stretch_of_slice(&fold, 0);
			struct caveats caveats;

			describe_run(APPEND(outcomes->runs, outcomes->count), &whole, losses.count);
			caveats_find(&caveats, &fold.catalog, &whole, 1);
			caveats_merge(&outcomes->caveats, &caveats, set->runs[i]);
		}
		fold_release(&fold);
	}
	return error;
}

void outcomes_release(struct outcomes *outcomes)
{
	for (size_t i = 0; i < outcomes->count; i++) {
		table_release(&outcomes->runs[i].summary);
		free(outcomes->runs[i].no_energy);
		free(outcomes->runs[i].no_wakeups);
	}
	free(outcomes->runs);
	caveats_release(&outcomes->caveats);
	*outcomes = (struct outcomes){ 0 };
}

double outcome_metric(const struct outcome *outcome, const char *metric)
{
	for (size_t row = 0; row < outcome->summary.row_count; row++)
		if (streq(table_row(&outcome->summary, row)[0].text, metric))
			return table_row(&outcome->summary, row)[1].number;
	return NAN;
}

double *outcomes_metric(const struct outcomes *outcomes, const char *metric)
{
	double *samples = xcalloc(outcomes->count, sizeof(*samples));

	for (size_t i = 0; i < outcomes->count; i++)
		samples[i] = outcome_metric(&outcomes->runs[i], metric);
	return samples;
}

struct estimate outcomes_estimate(const struct outcomes *outcomes, const char *metric)
{
	AUTO_FREE double *samples = outcomes_metric(outcomes, metric);
	struct estimate estimate = estimate_mean(samples, outcomes->count, CONFIDENCE, 0);

	/* These are facts about the set, and not measurements. */
	if (starts_with(metric, "start_") && outcomes->count)
		return (struct estimate){ samples[0], NAN, NAN };
	if (streq(metric, "complete") && outcomes->count)
		return (struct estimate){
			estimate.mean == 1 && outcomes->count >= outcomes->set->planned, NAN, NAN
		};
	return estimate;
}

static char *why_unknown(const struct outcome *outcome, const char *metric)
{
	bool is_energy = strstr(metric, "energy") || streq(metric, "average_w");

	if (is_energy && isnan(outcome_metric(outcome, "energy_j")))
		return xasprintf("not measured: %s", outcome->no_energy);
	if (strstr(metric, "wakeups") ||
	    (starts_with(metric, "app_") && !streq(metric, "app_exit")))
		return xasprintf("not measured: %s", outcome->no_wakeups);
	return xstrdup("not measured");
}

char *outcomes_doubt(const struct outcomes *outcomes, const char *metric)
{
	double busy = outcomes_estimate(outcomes, "busy_percent").mean;

	if (!list_has("wakeups,wakeups_per_s,app_wakeups,app_wakeups_per_s", metric) ||
	    !(busy > SELDOM_IDLE_PERCENT))
		return NULL;
	return xasprintf("the CPUs were %.0f%% busy, and only an idle one can wake; "
			 "app_thread_wakeups does not depend on that",
			 busy);
}

char *outcome_flaw(const struct outcome *outcome, const char *metric)
{
	/* Counters are read apart from the trace, so they outlast its losses and the data limit. */
	static const char untraced[] =
		"duration_s,elapsed_s,suspended_s,energy_j,average_w,"
		"energy_gap_s,busy_mhz,average_mhz,lost_records,self_cpu_s,"
		"self_wakeups,app_exit,complete,start_epoch_s,start_monotonic_s";
	bool is_traced = !list_has(untraced, metric);
	/* Rates and means are over the time that was seen. */
	bool is_total = is_traced && (streq(metric, "wakeups") || starts_with(metric, "app_")) &&
			!strstr(metric, "_per_s");
	bool is_metered =
		starts_with(metric, "app_energy") || list_has("energy_j,average_w", metric);
	double gap = outcome_metric(outcome, "energy_gap_s");

	if (outcome->cut_off)
		return xstrdup("the result was cut off, or is still being written");
	if (outcome->damaged)
		return xstrdup("the result is damaged");
	if (!(outcome_metric(outcome, "duration_s") > 0))
		return xstrdup("no time was measured");
	if (isnan(outcome_metric(outcome, metric)))
		return why_unknown(outcome, metric);
	if (is_traced && outcome->lost > 0)
		return xasprintf("%.0f records were lost", outcome->lost);
	if (is_traced && outcome->limited)
		return xstrdup("the data limit was reached");
	if (is_total && outcome->unseen > MOST_UNSEEN_SHARE)
		return xasprintf("%.1f%% of the CPUs' time went unseen", 100 * outcome->unseen);
	if (is_metered && gap > 0)
		return xasprintf("a meter has a gap of %.3f s", gap);
	return NULL;
}

void outcomes_summarize(const struct outcomes *outcomes, bool spread, struct table *table)
{
	static const struct column columns[] = {
		{ .name = "metric", COLUMN_TEXT },
		{ .name = "value", COLUMN_MIXED, MERGE_SAME },
		{ .name = "low", COLUMN_MIXED, MERGE_SAME },
		{ .name = "high", COLUMN_MIXED, MERGE_SAME },
		{ .name = "stddev", COLUMN_MIXED, MERGE_SAME },
		{ .name = "runs", COLUMN_INTEGER, MERGE_SAME },
	};
	const struct table *first = &outcomes->runs->summary;

	*table = (struct table){ 0 };
	table_add_columns(table, columns, spread ? ARRAY_SIZE(columns) : 2);
	for (size_t row = 0; row < first->row_count; row++) {
		const char *metric = table_row(first, row)[0].text;
		struct estimate estimate = outcomes_estimate(outcomes, metric);

		TABLE_ROW(table, TEXT(metric), NUMBER(estimate.mean),
			  NUMBER(estimate.mean - estimate.margin),
			  NUMBER(estimate.mean + estimate.margin), NUMBER(estimate.deviation),
			  NUMBER(outcomes->count));
	}
}

char *metric_names(void)
{
	const struct stretch nothing = { &(struct catalog){ 0 }, .tally = &(struct tally){ 0 } };
	struct table summary = { 0 };
	char *names = NULL;

	build_summary(&summary, &(struct report_input){ nothing.catalog, &nothing, .count = 1 });
	for (size_t row = 0; row < summary.row_count; row++)
		append_text(&names, ",", table_row(&summary, row)[0].text);
	table_release(&summary);
	return names;
}

void caveats_find_in_set(struct caveats *caveats, const struct set *set)
{
	if (set->count < set->planned)
		caveats_add(caveats, xasprintf("%s has %zu of its %zu runs.", set->path, set->count,
					       set->planned));
}

/* Whether it is that caveat, with or without a run's name before it. */
static bool says(const char *text, const char *caveat)
{
	size_t extra = strlen(text) - MIN(strlen(text), strlen(caveat));

	return streq(text + extra, caveat) && (!extra || (extra > 2 && text[extra - 2] == ':'));
}

void caveats_merge(struct caveats *caveats, struct caveats *of_run, const char *name)
{
	for (size_t i = 0; i < of_run->count; i++) {
		const char *caveat = of_run->texts[i];
		size_t seen = 0;

		while (seen < caveats->count && !says(caveats->texts[seen], caveat))
			seen++;
		if (seen < caveats->count)
			set_text(&caveats->texts[seen], caveat);
		else
			caveats_add(caveats,
				    name ? xasprintf("%s: %s", name, caveat) : xstrdup(caveat));
	}
	caveats_release(of_run);
	*of_run = (struct caveats){ 0 };
}
