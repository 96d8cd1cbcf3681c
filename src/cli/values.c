// SPDX-License-Identifier: GPL-2.0-only
#include "cli/values.h"

#include "sdk/sysfs.h"

#include <ctype.h>
#include <math.h>
#include <powerprof/plugin.h>

/* Over 30 years in nanoseconds, and far from overflowing when added to a time. */
#define LARGEST_AMOUNT 1e18

const char *parse_amount(const char *text, double least, uint64_t unit, uint64_t *amount)
{
	char *end;
	double number = strtod(text, &end);

	if (end == text || *end || isnan(number))
		return "a plain number, with a point for decimals and no unit";
	if (number < least)
		return least == 0 ? "0 or more" : least == 1 ? "1 or more" : "above 0";
	if (number * (double)unit > LARGEST_AMOUNT)
		return "smaller";
	*amount = (uint64_t)llround(number * (double)unit);
	return NULL;
}

const char *parse_count(const char *text, uint64_t *count)
{
	int64_t number;

	if (pp_parse_number(text, &number) || number < 1 || number > INT32_MAX)
		return "a whole number above 0";
	*count = number;
	return NULL;
}

const char *parse_range(const char *text, uint64_t *from, uint64_t *to)
{
	AUTO_FREE char *first = xstrdup(text);
	char *second = strchr(first, ':');

	if (second)
		*second++ = '\0';
	if (!second || (*first && parse_amount(first, 0, NS_PER_S, from)) ||
	    (*second && parse_amount(second, 0, NS_PER_S, to)))
		return "A:B, in seconds from the start; either may be left out";
	return *from < *to ? NULL : "A:B with A before B";
}

const char *parse_types(const char *text, unsigned int *types)
{
	static const struct {
		const char *name;
		unsigned int types;
	} known[] = {
		{ "sleep", PP_COLLECT_SLEEP },
		{ "frequency", PP_COLLECT_FREQUENCY },
		{ "energy", PP_COLLECT_ENERGY },
		{ "hotspots", PP_COLLECT_HOTSPOTS },
		{ "advanced-hotspots", PP_COLLECT_HOTSPOTS },
		{ "devices", PP_COLLECT_DEVICES },
		{ "all", PP_COLLECT_ANY },
	};
	AUTO_FREE char *copy = xstrdup(text);
	const char *name;

	for (char *rest = copy; (name = strsep(&rest, ","));) {
		size_t i = 0;

		while (i < ARRAY_SIZE(known) && !streq(known[i].name, name))
			i++;
		if (i == ARRAY_SIZE(known))
			return "one or more of sleep, frequency, energy, hotspots, devices and "
			       "all, with commas between";
		*types |= known[i].types;
	}
	return NULL;
}

const char *parse_knob(const char *text)
{
	const char *value = strchr(text, '=');
	uint64_t amount = 0;

	if (!value || value == text)
		return "NAME=VALUE";
	value++;
	if (starts_with(text, "sampling-interval=") &&
	    (parse_amount(value, 0.01, 1, &amount) || amount > 1000))
		return "a number of milliseconds from 0.01 to 1000";
	if (starts_with(text, "stack-size=") &&
	    (parse_count(value, &amount) || amount < 64 || amount > 65000))
		return "a number of bytes from 64 to 65000";
	if (starts_with(text, "sampling-mode=") && !list_has("hw,sw", value))
		return "hw or sw";
	if (starts_with(text, "enable-stack-collection=") && !list_has("true,false", value))
		return "true or false";
	if (starts_with(text, "collection-detail=") &&
	    !list_has("stack-sampling,hotspots-sampling", value))
		return "stack-sampling or hotspots-sampling";
	return NULL;
}

const char *parse_delimiter(const char *text, char *delimiter)
{
	if (streq(text, "comma"))
		*delimiter = ',';
	else if (streq(text, "semicolon"))
		*delimiter = ';';
	else if (streq(text, "tab") || streq(text, "\t"))
		*delimiter = '\t';
	else if (strlen(text) == 1 && isprint((unsigned char)*text) && *text != '"')
		*delimiter = *text;
	else
		return "comma, semicolon, tab, or one character other than a quote";
	return NULL;
}
