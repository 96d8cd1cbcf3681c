// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fold.h"

#include "analysis/attribution.h"
#include "record/reader.h"

static struct fold *fold_of(struct record_sink *sink)
{
	return container_of(sink, struct fold, sink);
}

struct cpu_progress *fold_cpu(struct fold *fold, unsigned int cpu)
{
	while (fold->cpu_end <= cpu)
		APPEND(fold->cpus, fold->cpu_end)->adrift = fold->catalog.damaged_places;
	return &fold->cpus[cpu];
}

/* All that a run is set up with has been described by its first edge. */
static void begin_run(struct fold *fold)
{
	const char *interval = catalog_info(&fold->catalog, "interval_ns");
	const char *stacks = catalog_info(&fold->catalog, "wake_stacks");
	const struct fold_observer *observer = fold->options.observer;
	bool is_traced = catalog_provides(&fold->catalog, "wakeups");

	if (!fold->slices.step && interval)
		fold->slices.step = strtoull(interval, NULL, 10);
	fold->slices.step = fold->slices.step ?: NS_PER_S;
	fold->code.has_wake_stacks = stacks && !fold->options.without_code &&
				     (!fold->options.machine_wide || (observer && observer->sleep));
	fold->code.only_apps_stacks = streq(stacks, "app");
	/* A traced thread's time and joules are shared among its own samples. */
	fold->code.by_site = fold->options.only_sampled_sites && !is_traced;
	if (fold->options.attribute && is_traced)
		fold->attribution = attribution_new(&fold->catalog, &fold->slices);
}

static void add_edge(struct fold *fold, const struct pp_record *record)
{
	bool begun = fold->catalog.schedule.origin;

	catalog_add(&fold->catalog, record);
	fold->slices.recent = (struct piece){ 0 };
	if (!begun && fold->catalog.schedule.origin)
		begin_run(fold);
}

/* Losses and suspends are noticed at a flush, which for the last ones is just after the edge. */
static void count_incident(struct fold *fold, enum tally_kind kind, uint64_t time, uint64_t count,
			   uint64_t ns)
{
	const struct schedule *schedule = &fold->catalog.schedule;
	const struct measured *last =
		schedule->span_count ? &schedule->spans[schedule->span_count - 1] : NULL;
	struct sums *sums;

	if (last && last->to != FOREVER && fold->watermark < last->to)
		time = last->to - 1;
	sums = slices_at(&fold->slices, MIN(time, schedule->horizon - 1),
			 tally_key(kind, 0, 0, NULL));
	if (sums) {
		sums->count += count;
		sums->ns += ns;
	}
}

/* How far the series of a record has got; NULL if it is in none, or keeps track itself. */
static uint64_t *reach_of(struct fold *fold, const struct pp_record *record)
{
	uint64_t series;

	if (record->kind == PP_RECORD_SAMPLE)
		series = record->sample.id;
	else if (record->kind == PP_RECORD_DEVICE_USE)
		series = record->device_use.id;
	else if (record->kind == PP_RECORD_WAKELOCK_USE)
		series = record->wakelock_use.id;
	else if (record->kind == PP_RECORD_FREQUENCY || record->kind == PP_RECORD_ACHIEVED)
		series = record->cpu;
	else
		return NULL;
	return &tally_at(&fold->reached, (struct tally_key){ record->kind, .no_padding = series })
			->ns;
}

/*
 * No time counts twice in a series, which also bounds the work of spreading it over slices.
 * Returns the record, its new part in "rest", or NULL if it has none.
 */
static const struct pp_record *without_overlap(struct fold *fold, const struct pp_record *record,
					       struct pp_record *rest)
{
	uint64_t *reached = record->start < record->time ? reach_of(fold, record) : NULL;

	if (!reached)
		return record;
	if (record->time <= *reached) {
		/* A second word on a state says nothing new, but an amount is lost. */
		fold->catalog.damaged_places += stream_of(record->kind) != STREAM_DETAIL;
		return NULL;
	}
	if (record->start < *reached) {
		*rest = *record;
		rest->start = *reached;
		record = rest;
	}
	*reached = record->time;
	return record;
}

static void on_record(struct record_sink *sink, const struct pp_record *record)
{
	struct fold *fold = fold_of(sink);
	struct fold_observer *observer = fold->options.observer;
	enum stream stream = stream_of(record->kind);
	struct pp_record rest;

	/* If damage took the start, the run starts with the first measurement that survived. */
	if (stream != STREAM_DESCRIPTIONS && !fold->catalog.schedule.origin &&
	    fold->catalog.damaged_places)
		add_edge(fold, &(struct pp_record){ .kind = PP_RECORD_EDGE,
						    .time = record->time,
						    .edge.type = PP_EDGE_RESUME });
	/* Only its start counts: its end may be a time that the collector took before it froze. */
	if (record->kind == PP_RECORD_SUSPEND || record->kind == PP_RECORD_SUSPEND_CYCLE)
		devices_add_suspend(&fold->catalog.devices, record);
	record = without_overlap(fold, record, &rest);
	if (!record || record->start > record->time)
		return;
	if (record->kind == PP_RECORD_TASK)
		fold_task_numbers(fold, record);
	if (stream == STREAM_DETAIL)
		fold_detail(fold, record);
	else if (record->kind == PP_RECORD_SAMPLE)
		fold_sample(fold, record);
	else if (record->kind == PP_RECORD_DEVICE_USE || record->kind == PP_RECORD_WAKELOCK_USE)
		fold_device_use(fold, record);
	else if (record->kind == PP_RECORD_STACK_USE)
		fold_stack_use(fold, record);
	else if (record->kind == PP_RECORD_EDGE)
		add_edge(fold, record);
	else if (record->kind == PP_RECORD_LOST)
		count_incident(fold, TALLY_LOST, record->time, record->lost.count, 0);
	else if (record->kind == PP_RECORD_SUSPEND)
		count_incident(fold, TALLY_SUSPEND, record->time, 1, record->suspend.length_ns);
	else
		catalog_add(&fold->catalog, record);
	if (observer && observer->record)
		observer->record(observer, record);
}

static void on_watermark(struct record_sink *sink, uint64_t time)
{
	struct fold *fold = fold_of(sink);
	struct fold_observer *observer = fold->options.observer;

	fold->watermark = MAX(fold->watermark, time);
	fold_settle_wakeups(fold, time);
	if (fold->attribution)
		attribution_settle(fold->attribution, time);
	if (observer && observer->watermark)
		observer->watermark(observer, time);
}

static void on_damage(struct record_sink *sink, uint64_t bytes)
{
	struct fold *fold = fold_of(sink);

	fold->catalog.damaged_places++;
	fold->catalog.damaged_bytes += bytes;
	for (unsigned int cpu = 0; cpu < fold->cpu_end; cpu++)
		fold->cpus[cpu].adrift = true;
	if (fold->attribution)
		attribution_doubt(fold->attribution, 0, FOREVER);
}

static bool wants_detail(struct record_sink *sink, uint64_t last)
{
	const struct fold *fold = fold_of(sink);
	/* The cause of a sleep that ended just before a flush comes with the next one. */
	uint64_t settled = fold->watermark - MIN(fold->watermark, 2 * NS_PER_S);

	/* The model of energy is fitted to the whole run, so that ranges add up. */
	if (fold->attribution || !fold->catalog.schedule.origin)
		return true;
	return last >= slices_begin(&fold->slices) && settled < slices_end(&fold->slices);
}

void fold_init(struct fold *fold, const struct fold_options *options, uint64_t horizon)
{
	*fold = (struct fold){
		.sink = { on_record, on_watermark, on_damage, wants_detail },
		.options = *options,
		.catalog.schedule.horizon = horizon,
		.slices = { .schedule = &fold->catalog.schedule,
			    .slicing = options->slicing,
			    .range_from = options->range_from,
			    .range_to = options->range_to,
			    .step = options->step,
			    .spool = options->spooled ? spool_new() : NULL },
	};
}

void fold_release(struct fold *fold)
{
	attribution_free(fold->attribution);
	slices_release(&fold->slices);
	hash_release(fold->causes, free);
	code_progress_release(&fold->code);
	catalog_release(&fold->catalog);
	tally_release(&fold->reached);
	free(fold->cpus);
}

char *fold_result(struct fold *fold, const struct fold_options *options, const char *result)
{
	char *error = NULL;
	struct reader *reader = reader_open(result, &error);

	fold_init(fold, options, reader ? reader_horizon(reader) : 0);
	if (!reader)
		return error;
	fold->may_batch = options->slicing == SLICE_WHOLE;
	while (!fold->slices.too_many && reader_step(reader, &fold->sink))
		continue;
	tally_batch_flush(&fold->batch);
	fold->may_batch = false;
	fold->catalog.growing = !fold->catalog.ended && reader_is_live(reader);
	reader_close(reader);
	if (fold->slices.too_many || slices_count(&fold->slices) > slices_limit(&fold->slices))
		return xasprintf(
			"that would be over %zu rows; use a longer -interval, or a -time-filter",
			slices_limit(&fold->slices));
	return NULL;
}

char *fold_descriptions(struct fold *fold, const char *result)
{
	/* With an empty range, only the descriptions are unpacked. */
	return fold_result(
		fold, &(struct fold_options){ .range_from = FOREVER, .range_to = FOREVER }, result);
}
