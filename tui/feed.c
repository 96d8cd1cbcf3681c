// SPDX-License-Identifier: GPL-2.0-only
#include "tui/feed.h"

#include <math.h>

/* A result's segments. An entry takes about 120 bytes, and adding them all must be quick. */
#define MOST_ENTRIES 400000
#define MOST_SEGMENTS 2000
#define FEWEST_SEGMENTS 50
#define SHORTEST_GROWING_STEP (100 * NS_PER_MS)

#define LIVE_FIRST_STEP (NS_PER_S / 4)
#define LIVE_KEPT (600 * NS_PER_S)
#define LIVE_ENTRIES 50000
#define LIVE_ENTRIES_PER_CPU 1000
#define TRIM_PERIOD (3 * NS_PER_S)
#define SWEEP_SLACK 500

uint64_t round_step(uint64_t ns)
{
	uint64_t power = 1;

	while (power <= ns / 10)
		power *= 10;
	return power * (ns / power >= 5 ? 5 : ns / power >= 2 ? 2 : 1);
}

static void pass_close(struct pass *pass)
{
	if (pass->open)
		fold_release(&pass->fold);
	trend_release(&pass->trend);
	reader_close(pass->reader);
	*pass = (struct pass){ 0 };
}

static void pass_begin(struct pass *pass, struct fold_options options, uint64_t horizon)
{
	options.slicing = SLICE_BY_SEGMENT;
	options.attribute = !pass->only_trend;
	fold_init(&pass->fold, &options, horizon);
	pass->open = true;
}

void feed_begin_live(struct feed *feed)
{
	pass_begin(&feed->whole,
		   (struct fold_options){ .range_to = FOREVER, .step = LIVE_FIRST_STEP }, FOREVER);
	feed->whole.fold.catalog.growing = true;
}

/* For a target, whose kernel cannot be asked. */
static bool was_seen_to_end(const struct thread *thread)
{
	return thread->exited || !thread->process;
}

static size_t sweepable(const struct fold *fold)
{
	return fold->catalog.tasks.thread_count + HASH_COUNT(fold->causes) +
	       fold->catalog.schedule.span_count;
}

void feed_tend_live(struct feed *feed, const struct excerpt *shown)
{
	struct fold *fold = &feed->whole.fold;

	/* Short segments were only for the first frame. */
	if (fold->slices.step < NS_PER_S && period_ns(history_period(fold)) >= NS_PER_S)
		history_coarsen(fold, NS_PER_S / LIVE_FIRST_STEP);
	trend_update(&feed->whole.trend, fold, LIVE_KEPT);
	feed->revision++;
	if (fold->watermark - feed->last_trim < TRIM_PERIOD)
		return;
	feed->last_trim = fold->watermark;
	history_trim(fold, LIVE_KEPT,
		     LIVE_ENTRIES + LIVE_ENTRIES_PER_CPU * fold->catalog.cpu_count);
	/* Only after growth, so that a quiet machine never pays for it. */
	if (sweepable(fold) > feed->swept_size + feed->swept_size / 4 + SWEEP_SLACK) {
		history_sweep(fold, shown,
			      feed->session->proxy ? was_seen_to_end : thread_has_ended_here);
		feed->swept_size = sweepable(fold);
	}
}

static struct record_sink *named(struct record_sink *nameless)
{
	return &container_of(nameless, struct pass, nameless)->fold.sink;
}

static void on_nameless_record(struct record_sink *sink, const struct pp_record *record)
{
	struct pp_record copy = *record;

	if (record->kind == PP_RECORD_WAKE)
		return;
	if (record->kind == PP_RECORD_RUN)
		copy.run.tid = 0;
	if (record->kind == PP_RECORD_SLEEP)
		copy.sleep = (__typeof__(copy.sleep)){ .flags = record->sleep.flags & PP_SPAN_OPEN,
						       .state = record->sleep.state };
	named(sink)->record(named(sink), &copy);
}

static void on_nameless_watermark(struct record_sink *sink, uint64_t time)
{
	named(sink)->watermark(named(sink), time);
}

static void on_nameless_damage(struct record_sink *sink, uint64_t bytes)
{
	named(sink)->damage(named(sink), bytes);
}

static bool nameless_wants_detail(struct record_sink *sink, uint64_t last)
{
	return named(sink)->wants_detail(named(sink), last);
}

/* Going by what has been read so far, so that the step is settled while merging is still cheap. */
static bool is_too_fine(const struct pass *pass)
{
	const struct fold *fold = &pass->fold;
	double read = fmax(reader_progress(pass->reader), 1.0 / 32);
	double segments = (double)fold->slices.segment_count / read;

	return segments > 2 * FEWEST_SEGMENTS &&
	       (fold->slices.segment_count > MOST_SEGMENTS ||
		(double)history_entries(fold) / read > MOST_ENTRIES);
}

/* The run's length is known once its first edge has been read. */
static void choose_step(struct fold *fold, uint64_t horizon)
{
	uint64_t length = horizon - MIN(horizon, fold->catalog.schedule.origin);
	uint64_t least = fold->catalog.growing ? SHORTEST_GROWING_STEP : NS_PER_US;

	if (fold->catalog.schedule.origin && !fold->slices.segment_count)
		fold->slices.step = round_step(MAX(length / (MOST_SEGMENTS * 2 / 5), least));
}

/* Returns whether there is more to read now. */
static bool pass_read(struct pass *pass, bool is_whole, uint64_t deadline)
{
	struct fold *fold = &pass->fold;
	bool more;

	do {
		uint64_t watermark = fold->watermark;
		bool begun = fold->catalog.schedule.origin;

		more = reader_step(pass->reader, pass->only_trend ? &pass->nameless : &fold->sink);
		if (is_whole && !begun)
			choose_step(fold, reader_horizon(pass->reader));
		while (is_whole && fold->watermark != watermark && is_too_fine(pass))
			history_coarsen(fold, 2);
	} while (more && now_ns() < deadline);
	trend_update(&pass->trend, fold, FOREVER);
	if (!more && !(is_whole && fold->catalog.growing)) {
		reader_close(pass->reader);
		pass->reader = NULL;
	}
	return more;
}

char *feed_open(struct feed *feed, const char *result)
{
	char *error = NULL;
	struct reader *reader = reader_open(result, &error);
	bool growing;

	if (!reader)
		return error;
	growing = reader_is_live(reader);
	feed_release(feed);
	feed->result = result;
	feed->loading = true;
	feed->revision++;
	feed->whole.reader = reader;
	pass_begin(&feed->whole, (struct fold_options){ .range_to = FOREVER, .step = NS_PER_S },
		   growing ? FOREVER : reader_horizon(reader));
	feed->whole.fold.catalog.growing = growing;
	return NULL;
}

void feed_release(struct feed *feed)
{
	pass_close(&feed->whole);
	pass_close(&feed->zoomed);
	pass_close(&feed->exact);
}

static const struct pass *pass_in_hand(const struct feed *feed)
{
	return feed->loading	     ? &feed->whole
	       : feed->exact.reader  ? &feed->exact
	       : feed->zoomed.reader ? &feed->zoomed
				     : NULL;
}

bool feed_work(struct feed *feed, uint64_t ns)
{
	struct pass *pass = (struct pass *)pass_in_hand(feed);
	bool more = pass && pass_read(pass, pass == &feed->whole, now_ns() + ns);

	feed->revision += feed->loading;
	feed->loading &= more;
	return pass && !more;
}

void feed_follow(struct feed *feed)
{
	struct pass *whole = &feed->whole;
	bool writing;

	if (feed->loading || !whole->reader)
		return;
	writing = reader_is_live(whole->reader);
	pass_read(whole, true, FOREVER);
	feed->revision++;
	if (writing && !whole->fold.catalog.ended)
		return;
	whole->fold.catalog.growing = false;
	/* The collector was killed, and what came after its last watermark must not count. */
	if (!whole->fold.catalog.ended)
		whole->fold.catalog.schedule.horizon = history_period(&whole->fold).to;
	pass_read(whole, true, FOREVER);
}

double feed_progress(const struct feed *feed)
{
	const struct pass *pass = pass_in_hand(feed);

	return pass ? reader_progress(pass->reader) : NAN;
}

bool feed_is_growing(const struct feed *feed)
{
	return feed->whole.fold.catalog.growing;
}

/* Leaves the pass closed if the result has gone. */
static void reread(const struct feed *feed, struct pass *pass, struct period period, uint64_t step)
{
	uint64_t origin = feed->whole.fold.catalog.schedule.origin;
	AUTO_FREE char *error = NULL;

	pass_close(pass);
	pass->period = period;
	pass->only_trend = pass == &feed->zoomed;
	pass->nameless = (struct record_sink){ on_nameless_record, on_nameless_watermark,
					       on_nameless_damage, nameless_wants_detail };
	pass->reader = reader_open(feed->result, &error);
	if (!pass->reader)
		return;
	pass_begin(pass,
		   (struct fold_options){ .range_from = period.from - origin,
					  .range_to = period.to - origin,
					  .step = step },
		   reader_horizon(pass->reader));
	pass->fold.catalog.growing = feed_is_growing(feed);
}

const struct trend *feed_trend(struct feed *feed, struct period period, uint64_t column_ns)
{
	struct period all = history_period(&feed->whole.fold);
	struct pass *zoomed = &feed->zoomed;
	uint64_t margin = period_ns(period) / 2;

	if (feed->session || feed->loading || column_ns >= feed->whole.fold.slices.step)
		return &feed->whole.trend;
	period = (struct period){ MAX(period.from, all.from), MIN(period.to, all.to) };
	/* With room to pan, and to zoom in again. */
	if (!zoomed->open || zoomed->fold.slices.step > column_ns ||
	    zoomed->period.from > period.from || zoomed->period.to < period.to)
		reread(feed, zoomed,
		       (struct period){ period.from - MIN(margin, period.from - all.from),
					MIN(period.to + margin, all.to) },
		       round_step(column_ns / 2));
	return zoomed->open && !zoomed->reader ? &zoomed->trend : &feed->whole.trend;
}

const struct fold *feed_fold(struct feed *feed, struct period period)
{
	const struct fold *whole = &feed->whole.fold;
	struct pass *exact = &feed->exact;

	if (feed->session ||
	    (history_is_boundary(whole, period.from) && history_is_boundary(whole, period.to)))
		return whole;
	if (!period_equals(exact->period, period))
		reread(feed, exact, period, round_step(period_ns(period) / 20));
	return exact->open && !exact->reader ? &exact->fold : NULL;
}
