// SPDX-License-Identifier: GPL-2.0-only
/*
 * A recording is read in order, and the model of whose energy it was needs each sample beside the
 * detail of its time. So a log cannot be appended: the recording is copied with the log woven in.
 */
#include "analysis/stretch.h"
#include "import/power_log/align.h"
#include "import/power_log/store.h"
#include "record/reader.h"
#include "record/result.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#define NEW_RECORDING RECORDING_NAME ".new"
/* Times past this are from a damaged or made-up result, and would overflow. */
#define LATEST_TIME (1ULL << 62)
#define GAP_WORTH_A_WORD (5 * (int64_t)NS_PER_MS)

struct merge {
	struct record_sink sink;
	struct power_log *log;
	struct fold fold;
	struct run_clock clock;
	struct log_meter meter;
	int64_t watermark, last_edge;
	bool has_begun, is_damaged;
};

static struct merge *merge_of(struct record_sink *sink)
{
	return container_of(sink, struct merge, sink);
}

static void note_damage(struct record_sink *sink, __attribute__((unused)) uint64_t bytes)
{
	merge_of(sink)->is_damaged = true;
}

/* A suspend is noticed at the next flush, so since the last one, either offset may hold. */
static void note_clock(struct record_sink *sink, const struct pp_record *record)
{
	struct merge *merge = merge_of(sink);
	struct run_clock *clock = &merge->clock;
	int64_t from = clock->era_count ? (int64_t)record->time : 0;

	if (record->kind != PP_RECORD_CLOCK || !record->clock.realtime ||
	    record->time >= LATEST_TIME || record->clock.realtime >= LATEST_TIME)
		return;
	if (clock->era_count)
		clock->eras[clock->era_count - 1].to = MIN(merge->watermark, from);
	*APPEND(clock->eras, clock->era_count) =
		(struct run_era){ from, INT64_MAX,
				  (int64_t)(record->clock.realtime - record->time) };
}

static void note_watermark(struct record_sink *sink, uint64_t time)
{
	merge_of(sink)->watermark = (int64_t)time;
}

static bool wants_no_detail(__attribute__((unused)) struct record_sink *sink,
			    __attribute__((unused)) uint64_t last)
{
	return false;
}

static void copy_record(struct record_sink *sink, const struct pp_record *record)
{
	struct merge *merge = merge_of(sink);
	struct pp_record copy = *record;

	if (record->kind == PP_RECORD_EDGE && !merge->has_begun) {
		merge->has_begun = true;
		log_meter_begin(&merge->meter, merge->log, record->time);
	}
	if (record->kind == PP_RECORD_EDGE)
		merge->last_edge = MAX(merge->last_edge, (int64_t)record->time);
	else if (record->kind == PP_RECORD_COUNTER && merge->meter.is_in_total)
		copy.counter.flags &= ~(uint64_t)PP_COUNTER_IN_TOTAL;
	else if (stream_of(record->kind) == STREAM_DETAIL)
		log_meter_write(&merge->meter, (int64_t)record->time, merge->last_edge);
	writer_add(merge->meter.writer, &copy);
}

static void copy_watermark(struct record_sink *sink, uint64_t time)
{
	struct merge *merge = merge_of(sink);

	log_meter_write(&merge->meter, (int64_t)time, merge->last_edge);
	writer_flush(merge->meter.writer, time);
}

static char *replay(struct merge *merge, const char *result, struct record_sink sink)
{
	char *error = NULL;
	struct reader *reader = reader_open(result, &error);

	merge->sink = sink;
	while (reader && reader_step(reader, &merge->sink))
		continue;
	reader_close(reader);
	if (!error && merge->is_damaged)
		return xstrdup("the result is damaged, and a copy would hide that");
	return error;
}

/* A copy would drop the fields that this version does not know. */
static bool is_of_later_format(int folder)
{
	AUTO_CLOSE int fd = openat(folder, RECORDING_NAME, O_RDONLY | O_CLOEXEC);
	uint8_t bytes[CHUNK_HEADER_SIZE];
	struct chunk_header header;

	return read(fd, bytes, sizeof(bytes)) == sizeof(bytes) &&
	       chunk_header_decode(&header, bytes) && header.minor > FORMAT_MINOR;
}

static char *plan_meter(struct merge *merge, const struct log_options *options)
{
	const struct catalog *catalog = &merge->fold.catalog;
	struct stretch whole = stretch_of_slice(&merge->fold, 0);
	struct log_meter *meter = &merge->meter;

	if (catalog->growing)
		return xstrdup("the result is still being collected");
	if (!catalog->schedule.span_count || catalog->schedule.horizon >= LATEST_TIME)
		return xstrdup("the result measured no time");
	/* A meter at the wall sees what the result's own see, so the two never add. */
	*meter = (struct log_meter){ .domain = options->domain,
				     .is_in_total = isnan(stretch_energy(&whole).total),
				     .is_first_log = true };
	hash_for_each(counter, catalog->counters) {
		if (counter->about.role == PP_ROLE_ENERGY &&
		    streq(counter->about.name, options->domain))
			return xasprintf("the result has a domain named '%s' already; give -domain "
					 "another name",
					 options->domain);
		meter->id = MAX(meter->id, counter->key + 1);
		meter->is_first_log &= !streq(counter->source, POWER_LOG_SOURCE);
	}
	return NULL;
}

static char *finish_meter(struct merge *merge)
{
	const struct schedule *schedule = &merge->fold.catalog.schedule;
	int64_t measured = (int64_t)schedule_measured_ns(schedule, 0, FOREVER);
	struct log_meter *meter = &merge->meter;

	log_meter_write(meter, INT64_MAX, INT64_MAX);
	if (!meter->covered_ns)
		return xstrdup("the log has no readings for the time that the run measured");
	if (measured - meter->covered_ns > GAP_WORTH_A_WORD)
		log_meter_note(meter, schedule->horizon,
			       xasprintf("The log covers %.3f s of the run's %.3f s. The rest is a "
					 "gap, whose joules are left out.",
					 to_seconds(meter->covered_ns), to_seconds(measured)));
	writer_flush(meter->writer, 0);
	return NULL;
}

static char *write_copy(struct merge *merge, const char *result, int folder)
{
	char *error;
	int fd, failure;

	/* One that is there was left by a merge that was killed. */
	unlinkat(folder, NEW_RECORDING, 0);
	fd = openat(folder, NEW_RECORDING, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return xasprintf("cannot write to the result: %s", strerror(errno));
	result_hand_over(folder, fd);
	merge->meter.writer = writer_new(fd);
	error = replay(merge, result,
		       (struct record_sink){ copy_record, copy_watermark, note_damage, NULL })
			?: finish_meter(merge);
	failure = fsync(fd) ? errno : merge->log->readings.error;
	failure = writer_close(merge->meter.writer) ?: failure;
	if (!error && !failure && renameat(folder, NEW_RECORDING, folder, RECORDING_NAME))
		failure = errno;
	if (!error && failure)
		error = xasprintf("cannot write to the result: %s", strerror(failure));
	if (error)
		unlinkat(folder, NEW_RECORDING, 0);
	return error;
}

char *power_log_merge(struct power_log *log, const struct log_options *options, const char *result)
{
	AUTO_CLOSE int folder = open(result, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct merge merge = { .log = log, .clock.schedule = &merge.fold.catalog.schedule };
	struct log_window *windows = NULL;
	size_t count = 0;
	char *error;

	/* Of two merges at once, the second would undo the first. */
	flock(folder, LOCK_EX);
	error = fold_result(&merge.fold,
			    &(struct fold_options){ .range_to = FOREVER, .machine_wide = true },
			    result)
			?: plan_meter(&merge, options);
	if (!error && is_of_later_format(folder))
		error = xstrdup("the result is from a later powerprof; add the log with that one");
	error = error
			?: replay(&merge, result,
				  (struct record_sink){ note_clock, note_watermark, note_damage,
							wants_no_detail });
	error = error ?: log_align(log, options, &merge.clock, &windows, &count);
	merge.meter.window = windows;
	merge.meter.windows_end = windows + count;
	error = error ?: write_copy(&merge, result, folder);
	free(windows);
	free(merge.clock.eras);
	fold_release(&merge.fold);
	return error;
}
