// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/stamp.h"

#include "import/power_log/heading.h"
#include "import/power_log/number.h"

#include <ctype.h>

#define FIRST_YEAR 1970
#define LAST_YEAR 2100

/* Up to "most" digits. Passes NULL on. */
static const char *take_integer(const char *at, int most, int *value)
{
	if (!at || !is_digit(*at))
		return NULL;
	for (*value = 0; most && is_digit(*at); most--)
		*value = *value * 10 + *at++ - '0';
	return at;
}

static const char *take_after(const char *at, char separator, int most, int *value)
{
	return at && *at == separator ? take_integer(at + 1, most, value) : NULL;
}

static const char *take_numeric_date(struct log_stamp *stamp, const char *text)
{
	int a, b, c;
	const char *at = take_integer(text, 4, &a), *end;

	if (!at || (*at != '-' && *at != '/' && *at != '.'))
		return NULL;
	end = take_after(take_after(at, *at, 2, &b), *at, 4, &c);
	if (!end || is_digit(*end))
		return NULL;
	if (at - text == 4) {
		*stamp = (struct log_stamp){ .year = a, b, c, DATE_MONTH_FIRST, true };
		return end;
	}
	/* 24-03-01 may as well start with its year. */
	if (c < 100 && (*at == '-' || end[-3] != *at))
		return NULL;
	*stamp = (struct log_stamp){ .year = c < 100 ? 2000 + c : c, a, b };
	if (*at == '.' || a > 12)
		stamp->order = DATE_DAY_FIRST;
	else if (b > 12)
		stamp->order = DATE_MONTH_FIRST;
	return end;
}

static const char *take_spelled_date(struct log_stamp *stamp, const char *text)
{
	/* In the last, as date(1) prints it, the year follows the time. */
	static const char *const formats[] = { "%d %b %Y", "%d-%b-%y",	   "%d-%b-%Y", "%b %d, %Y",
					       "%b %d %Y", "%a, %d %b %Y", "%a %b %d" };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct tm date = { 0 };
		const char *end = strptime(text, formats[i], &date);

		if (!end || is_digit(*end))
			continue;
		*stamp = (struct log_stamp){ .year = date.tm_year + 1900,
					     date.tm_mon + 1,
					     date.tm_mday,
					     DATE_MONTH_FIRST,
					     true };
		return end;
	}
	return NULL;
}

static const char *take_fraction(const char *at, int64_t *ns)
{
	/* Intel Power Gadget has a colon before its milliseconds. */
	if ((*at != '.' && *at != ',' && *at != ':') || !is_digit(at[1]))
		return at;
	for (int64_t worth = NS_PER_S / 10; is_digit(*++at); worth /= 10)
		*ns += (*at - '0') * worth;
	return at;
}

static const char *skip_blanks(const char *at)
{
	while (*at == ' ')
		at++;
	return at;
}

static const char *take_time(struct log_stamp *stamp, const char *text)
{
	int hour, minute, second = 0;
	const char *at = take_after(take_integer(text, 4, &hour), ':', 2, &minute);

	if (at && *at == ':')
		at = take_integer(at + 1, 2, &second);
	else if (!stamp->has_date)
		return NULL; /* 10:30 may as well be minutes and seconds */
	if (!at || minute > 59 || second > 60 || (stamp->has_date && hour > 24))
		return NULL;
	at = skip_blanks(take_fraction(at, &stamp->ns));
	if (((*at | 0x20) == 'a' || (*at | 0x20) == 'p') && (at[1] | 0x20) == 'm') {
		hour = hour % 12 + ((*at | 0x20) == 'p' ? 12 : 0);
		at = skip_blanks(at + 2);
	}
	stamp->ns += (hour * 3600L + minute * 60L + second) * (int64_t)NS_PER_S;
	stamp->has_time = true;
	return at;
}

static const char *take_zone(struct log_stamp *stamp, const char *at)
{
	int hours, minutes = 0;
	const char *end;

	if (!*at)
		return at;
	if (*at == 'Z' || starts_with(at, "UTC") || starts_with(at, "GMT")) {
		stamp->has_zone = true;
		at += *at == 'Z' ? 1 : 3;
	}
	end = *at == '+' || *at == '-' ? take_integer(at + 1, 2, &hours) : NULL;
	if (end) {
		end = take_integer(end + (*end == ':'), 2, &minutes) ?: end;
		stamp->has_zone = true;
		stamp->zone_s = (*at == '-' ? -1 : 1) * (hours * 3600 + minutes * 60);
		at = end;
	}
	/* Other names of zones are not unique, so only the user's own is known. */
	for (int i = 0; i < 2 && !stamp->has_zone; i++)
		if (*tzname[i] && starts_with(at, tzname[i]))
			return at + strlen(tzname[i]);
	return at;
}

bool log_stamp_read(struct log_stamp *stamp, const char *text, char decimal_mark)
{
	long double number;
	const char *at = log_number(text, decimal_mark, &number);

	*stamp = (struct log_stamp){ 0 };
	if (at && (isalpha((unsigned char)*at) || !isascii(*at)))
		stamp->unit = log_unit(at);
	if (at && (!*at || stamp->unit.quantity == LOG_TIME)) {
		stamp->number = number;
		return true;
	}
	text = skip_blanks(text);
	at = take_time(stamp, text);
	if (at)
		return !*take_zone(stamp, at);
	at = take_numeric_date(stamp, text) ?: take_spelled_date(stamp, text);
	if (!at)
		return false;
	stamp->has_date = true;
	at += strspn(at, " T_,");
	at = *at ? take_time(stamp, at) : at;
	at = at ? skip_blanks(take_zone(stamp, at)) : NULL;
	if (stamp->year < FIRST_YEAR)
		at = take_integer(at, 4, &stamp->year);
	return at && !*at && stamp->year >= FIRST_YEAR && stamp->year <= LAST_YEAR;
}

bool log_stamp_ns(const struct log_stamp *stamp, enum date_order order, int64_t *ns)
{
	static const int days_before[] = { 0,	31,  59,  90,  120, 151, 181,
					   212, 243, 273, 304, 334, 365 };
	int month = order == DATE_DAY_FIRST ? stamp->second : stamp->first;
	int day = order == DATE_DAY_FIRST ? stamp->first : stamp->second;
	int year = stamp->year, is_leap = year % 4 == 0 && year != LAST_YEAR;

	if (month < 1 || month > 12 || day < 1 ||
	    day > days_before[month] - days_before[month - 1] + (is_leap && month == 2))
		return false;
	day += (year - FIRST_YEAR) * 365 + (year - FIRST_YEAR + 1) / 4 + days_before[month - 1] +
	       (is_leap && month > 2) - 1;
	*ns = day * NS_PER_DAY + stamp->ns;
	return true;
}

static long zone_offset_at(int64_t utc_ns)
{
	time_t seconds = utc_ns / (int64_t)NS_PER_S;
	struct tm local;

	return localtime_r(&seconds, &local) ? local.tm_gmtoff : 0;
}

int64_t log_local_to_utc(struct zone_cache *cache, int64_t local, int64_t near)
{
	int64_t hour = local / NS_PER_HOUR + 1, before, after;

	if (cache->hour != hour)
		*cache = (struct zone_cache){ hour, zone_offset_at(local - NS_PER_DAY),
					      zone_offset_at(local + NS_PER_DAY) };
	before = local - cache->before_s * (int64_t)NS_PER_S;
	after = local - cache->after_s * (int64_t)NS_PER_S;
	if (before == after || zone_offset_at(after) != cache->after_s)
		return before;
	if (zone_offset_at(before) != cache->before_s)
		return after;
	return llabs(after - near) < llabs(before - near) ? after : before;
}
