// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/align.h"

static int64_t run_start(const struct run_clock *run)
{
	return (int64_t)run->schedule->origin + run->eras->offset;
}

static int64_t run_end(const struct run_clock *run)
{
	return (int64_t)run->schedule->horizon + run->eras[run->era_count - 1].offset;
}

static bool overlaps(const struct power_log *log, const struct run_clock *run, int64_t shift)
{
	return log->first + shift < run_end(run) && log->last + shift > run_start(run);
}

/* The midnight that brings times of day closest to the run. */
static int64_t midnight_near(const struct power_log *log, const struct run_clock *run,
			     int64_t offset)
{
	int64_t middle = log->first + (log->last - log->first) / 2;
	int64_t wanted = run_start(run) + (run_end(run) - run_start(run)) / 2 - offset, best = 0;
	struct zone_cache zones = { 0 };

	for (int64_t day = -1; day <= 1; day++) {
		int64_t midnight =
			((wanted - middle + NS_PER_DAY / 2) / NS_PER_DAY + day) * NS_PER_DAY;

		if (log->is_local)
			midnight = log_local_to_utc(&zones, midnight + middle, wanted) - middle;
		if (llabs(midnight + middle - wanted) < llabs(best + middle - wanted))
			best = midnight;
	}
	return best;
}

static const char *as_text(char text[static 64], int64_t time)
{
	time_t seconds = time / (int64_t)NS_PER_S;
	struct tm local;

	if (!localtime_r(&seconds, &local) || !strftime(text, 64, "%F %T %Z", &local))
		return "?";
	return text;
}

static char *describe_miss(const struct power_log *log, const struct run_clock *run, int64_t shift)
{
	char texts[4][64];

	return xasprintf("the log runs from %s to %s, and the result from %s to %s; if a clock was "
			 "wrong, -time-offset SEC moves the log later%s",
			 as_text(texts[0], log->first + shift),
			 as_text(texts[1], log->last + shift), as_text(texts[2], run_start(run)),
			 as_text(texts[3], run_end(run)),
			 log->is_local ? ", and TZ=ZONE names the zone of its times" : "");
}

static void list_windows(const struct run_clock *run, int64_t shift, struct log_window **windows,
			 size_t *count)
{
	const struct schedule *schedule = run->schedule;
	size_t first_era = 0;

	for (size_t i = 0; i < schedule->span_count; i++) {
		int64_t from = (int64_t)schedule->spans[i].from;
		int64_t to = (int64_t)MIN(schedule->spans[i].to, schedule->horizon);

		while (first_era + 1 < run->era_count && run->eras[first_era].to <= from)
			first_era++;
		for (size_t k = first_era; k < run->era_count && run->eras[k].from < to; k++) {
			const struct run_era *era = &run->eras[k];

			*APPEND(*windows, *count) =
				(struct log_window){ MAX(from, era->from), MIN(to, era->to),
						     era->offset - shift, from };
		}
	}
}

char *log_align(const struct power_log *log, const struct log_options *options,
		const struct run_clock *run, struct log_window **windows, size_t *count)
{
	struct run_era only = { .to = INT64_MAX };
	struct run_clock clock =
		run->era_count ? *run : (struct run_clock){ run->schedule, &only, 1 };
	int64_t shift = options->offset_ns; /* from the log's times to the calendar's */

	if (log->clock == CLOCK_OF_METER || !run->era_count) {
		if (!options->has_offset)
			return xasprintf(
				"the %s has no dates to align by; give -time-offset SEC, the "
				"time in the run at which the log begins, or 0",
				run->era_count ? "log" : "result");
		shift += run_start(&clock) - log->first;
		if (!overlaps(log, &clock, shift))
			return xstrdup("with that -time-offset, none of the log is in the run");
	} else if (log->clock == CLOCK_OF_DAY) {
		shift += midnight_near(log, &clock, shift);
	} else if (!overlaps(log, &clock, shift) &&
		   overlaps(log, &clock, shift + log->other_date_ns)) {
		shift += log->other_date_ns;
	}
	if (!overlaps(log, &clock, shift))
		return describe_miss(log, &clock, shift);
	list_windows(&clock, shift, windows, count);
	return NULL;
}
