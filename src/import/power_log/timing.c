// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/timing.h"

#define LATEST_NS 4.2e18
/* Spreadsheets count days from the end of 1899. */
#define SERIAL_1970 25569
#define SERIAL_2100 73051

static bool is_serial_day(long double number)
{
	return number > SERIAL_1970 && number < SERIAL_2100;
}

static void begin_numbers(struct log_timing *timing, const struct log_stamp *stamp)
{
	double epoch_unit = log_epoch_unit(stamp->number);

	timing->unit_ns = timing->unit_ns ?: stamp->unit.size ?: epoch_unit;
	timing->unit_is_guessed = !timing->unit_ns;
	timing->unit_ns = timing->unit_ns ?: NS_PER_S;
	timing->log->is_local = timing->unit_ns == NS_PER_DAY && is_serial_day(stamp->number);
	timing->log->clock = timing->unit_ns == epoch_unit || timing->log->is_local
				     ? CLOCK_OF_CALENDAR
				     : CLOCK_OF_METER;
}

static void begin(struct log_timing *timing, const struct log_stamp *stamp)
{
	struct power_log *log = timing->log;
	int64_t day_first, month_first;

	timing->has_begun = true;
	timing->has_date = stamp->has_date;
	timing->has_time = stamp->has_time;
	log->is_local = !stamp->has_zone && !log->layout.time_heading.is_utc;
	if (stamp->has_date)
		log->clock = CLOCK_OF_CALENDAR;
	else if (stamp->has_time)
		log->clock = stamp->ns >= 2 * (int64_t)NS_PER_S ? CLOCK_OF_DAY : CLOCK_OF_METER;
	else
		begin_numbers(timing, stamp);
	if (stamp->has_date && !timing->date_order && !stamp->order &&
	    log_stamp_ns(stamp, DATE_DAY_FIRST, &day_first) &&
	    log_stamp_ns(stamp, DATE_MONTH_FIRST, &month_first))
		log->other_date_ns = log_local_to_utc(&timing->zones, day_first, 0) -
				     log_local_to_utc(&timing->zones, month_first, 0);
}

static const char *from_number(struct log_timing *timing, const struct log_stamp *stamp,
			       int64_t *time)
{
	long double ns = stamp->number * (stamp->unit.size ?: timing->unit_ns);

	if (!(ns > -LATEST_NS && ns < LATEST_NS + (timing->log->is_local ? LATEST_NS : 0)))
		return "is out of range as a time";
	*time = (int64_t)(ns + (ns < 0 ? -0.5L : 0.5L));
	timing->has_fraction |= *time % (int64_t)NS_PER_S != 0;
	if (timing->log->is_local)
		*time = log_local_to_utc(&timing->zones, *time - SERIAL_1970 * NS_PER_DAY,
					 timing->last);
	return NULL;
}

static const char *from_date(struct log_timing *timing, const struct log_stamp *stamp,
			     int64_t *time)
{
	enum date_order order = stamp->is_spelled_out ? stamp->order
						      : timing->date_order ?: stamp->order;

	if (!log_stamp_ns(stamp, order, time))
		return "is no date, with the day and month in the order of the others";
	if (stamp->has_zone || timing->log->layout.time_heading.is_utc)
		*time -= stamp->zone_s * (int64_t)NS_PER_S;
	else
		*time = log_local_to_utc(&timing->zones, *time, timing->last);
	return NULL;
}

static const char *from_time_of_day(struct log_timing *timing, const struct log_stamp *stamp,
				    int64_t *time, bool is_first)
{
	*time = timing->midnight + stamp->ns - stamp->zone_s * (int64_t)NS_PER_S;
	if (!is_first && *time < timing->last - NS_PER_DAY / 2) {
		timing->midnight += NS_PER_DAY;
		*time += NS_PER_DAY;
	}
	return (double)*time < LATEST_NS ? NULL : "is out of range as a time";
}

const char *log_timing_next(struct log_timing *timing, const struct log_stamp *stamp, int64_t *time)
{
	bool is_first = !timing->has_begun;
	const char *error;

	if (is_first)
		begin(timing, stamp);
	/* Spreadsheets leave the time out at midnight. */
	if (stamp->has_date != timing->has_date ||
	    (!stamp->has_date && stamp->has_time != timing->has_time))
		return "is another kind of time than those above";
	error = stamp->has_date	  ? from_date(timing, stamp, time)
		: stamp->has_time ? from_time_of_day(timing, stamp, time, is_first)
				  : from_number(timing, stamp, time);
	if (!error)
		timing->last = *time;
	return error;
}

char *log_timing_doubt(const struct log_timing *timing)
{
	const struct power_log *log = timing->log;
	double first = (double)log->first / NS_PER_S, step = to_seconds(log->usual_step_ns);
	bool may_be_days = is_serial_day(first) && step < 0.05;
	bool may_be_finer = first > 1e7 || (!timing->has_fraction && step >= 10);

	if (!timing->unit_is_guessed ||
	    !(may_be_days || may_be_finer || log->layout.time_heading.has_unknown_unit))
		return NULL;
	return xasprintf("%s names no unit of time, and starts at %.15g with steps of %g; give "
			 "-time-unit s, ms, us, ns, min or h%s",
			 log->layout.time_name, first, step,
			 may_be_days ? ", or days for a spreadsheet's dates" : "");
}
