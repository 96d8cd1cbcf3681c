// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/heading.h"

#include "import/power_log/number.h"

#include <ctype.h>

#define WORD_ROOM 32

static const struct {
	const char *names;
	struct log_unit unit;
} units[] = {
	{ "w,watt,watts", { LOG_POWER, 1 } },
	{ "kw,kilowatt,kilowatts", { LOG_POWER, 1e3 } },
	{ "mw,milliwatt,milliwatts", { LOG_POWER, 1e-3 } },
	{ "uw,microwatt,microwatts", { LOG_POWER, 1e-6 } },
	{ "nw,nanowatt,nanowatts", { LOG_POWER, 1e-9 } },
	{ "j,joule,joules,ws", { LOG_ENERGY, 1 } },
	{ "kj,kilojoule,kilojoules", { LOG_ENERGY, 1e3 } },
	{ "mj,millijoule,millijoules,mws", { LOG_ENERGY, 1e-3 } },
	{ "uj,microjoule,microjoules,uws", { LOG_ENERGY, 1e-6 } },
	{ "nj,nanojoule,nanojoules", { LOG_ENERGY, 1e-9 } },
	{ "wh,watthour,watthours", { LOG_ENERGY, 3600 } },
	{ "kwh", { LOG_ENERGY, 3.6e6 } },
	{ "mwh", { LOG_ENERGY, 3.6 } },
	{ "uwh", { LOG_ENERGY, 3.6e-3 } },
	{ "s,sec,secs,second,seconds", { LOG_TIME, 1e9 } },
	{ "ms,msec,millis,millisecond,milliseconds", { LOG_TIME, 1e6 } },
	{ "us,usec,micros,microsecond,microseconds", { LOG_TIME, 1e3 } },
	{ "ns,nsec,nanos,nanosecond,nanoseconds", { LOG_TIME, 1 } },
	{ "min,mins,minute,minutes", { LOG_TIME, 60e9 } },
	{ "h,hr,hrs,hour,hours", { LOG_TIME, 3600e9 } },
	{ "days", { LOG_TIME, 86400e9 } },
};

#define TIME_WORDS "time,timestamp,date,datetime,elapsed,epoch,uptime,zeit,uhrzeit,datum"
#define POWER_WORDS "power,pwr,wattage,leistung"
#define ENERGY_WORDS "energy,energie"
#define DERIVED_WORDS                                                                              \
	"apparent,reactive,factor,max,maximum,minimum,peak,limit,cap,range,tdp,va,var,state,mode," \
	"delta,interval,period,zone,offset,full,design,returned"
#define SYSTEM_WORDS "total,sum,system,sys,psys,platform,wall,mains"
#define PROCESSOR_WORDS "cpu,package,pkg,processor"
#define PLAIN_WORDS "p,e,active,real,true,ac,dc,input,now,cumulative,draw,consumed,consumption"
#define METER_WORDS "index,id,uuid,gpu,device,channel,sensor,entity,meter,rail,socket,domain,host"

/* The micro sign, the Greek letter, and Latin-1's micro sign. */
static size_t micro_length(const char *at)
{
	return starts_with(at, "\xc2\xb5") || starts_with(at, "\xce\xbc") ? 2 : *at == '\xb5';
}

/* "PkgWatt" and "PowerkW" are two words each, and "kWh" is one. */
static bool ends_word(const char *word, size_t length, const char *next)
{
	if (is_digit(*next) != is_digit(*word))
		return true;
	if (streq(word, "power") || streq(word, "energy"))
		return true;
	return length > 1 && islower((unsigned char)next[-1]) && isupper((unsigned char)*next) &&
	       !list_has("kilo,milli,micro,nano", word);
}

/* Copies the next word in lower case. Returns where it began, or NULL at the end. */
static const char *next_word(const char **text, char word[static WORD_ROOM])
{
	const char *at = *text, *start;
	size_t length = 0;

	while (*at && !isalnum((unsigned char)*at) && !micro_length(at))
		at++;
	start = at;
	if (micro_length(at)) {
		word[length++] = 'u';
		at += micro_length(at);
	}
	word[length] = '\0';
	while (isalnum((unsigned char)*at) && length + 1 < WORD_ROOM &&
	       !(length && ends_word(word, length, at))) {
		word[length++] = (char)tolower((unsigned char)*at++);
		word[length] = '\0';
	}
	*text = at;
	return length ? start : NULL;
}

/* In a text that is all capitals, "MW" is a milliwatt that lost its case. */
static struct log_unit unit_of(const char *word, const char *as_written, const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		struct log_unit unit = units[i].unit;

		if (!list_has(units[i].names, word))
			continue;
		if ((starts_with(as_written, "MW") || starts_with(as_written, "MJ")) &&
		    strpbrk(text, "abcdefghijklmnopqrstuvwxyz"))
			unit.size *= 1e9;
		return unit;
	}
	return (struct log_unit){ 0 };
}

struct log_unit log_unit(const char *text)
{
	char word[WORD_ROOM], second[WORD_ROOM];
	const char *rest = text, *start = next_word(&rest, word);

	return start && !next_word(&rest, second) ? unit_of(word, start, text)
						  : (struct log_unit){ 0 };
}

static void take_unit(struct log_heading *heading, struct log_unit unit)
{
	/* "Watt hours" and "W s" are energy. In "1 s mean (W)", the time is no unit. */
	if (heading->unit.quantity == LOG_POWER && unit.quantity == LOG_TIME)
		heading->unit =
			(struct log_unit){ LOG_ENERGY, heading->unit.size * unit.size / 1e9 };
	else if (unit.quantity != LOG_TIME || heading->unit.quantity <= LOG_TIME)
		heading->unit = unit;
}

static void take_word(struct log_heading *heading, const char *word, bool *is_qualified)
{
	if (list_has(POWER_WORDS, word))
		heading->quantity = LOG_POWER;
	else if (list_has(ENERGY_WORDS, word))
		heading->quantity = LOG_ENERGY;
	else if (list_has(TIME_WORDS, word))
		heading->quantity = heading->quantity ?: LOG_TIME;
	else if (list_has(SYSTEM_WORDS, word))
		heading->scope = heading->scope ?: SCOPE_SYSTEM;
	else if (list_has(PROCESSOR_WORDS, word))
		heading->scope = SCOPE_PROCESSOR;
	else if (!list_has(PLAIN_WORDS, word) && !is_digit(*word))
		*is_qualified = true;
	heading->is_derived |= list_has(DERIVED_WORDS, word);
	heading->is_utc |= list_has("utc,gmt", word);
	heading->holds_units |= list_has("unit,units", word);
	heading->holds_values |= list_has("value,reading,state", word);
	heading->tells_meters_apart |= list_has(METER_WORDS, word);
}

static void take_words(struct log_heading *heading, const char *name, bool *is_qualified)
{
	bool follows_unit = false, has_min = false;
	char word[WORD_ROOM];
	const char *start;

	for (const char *rest = name; (start = next_word(&rest, word));) {
		struct log_unit unit = unit_of(word, start, name);
		bool multiplies = follows_unit && start[-1] != '(' && start[-1] != '/';

		has_min |= streq(word, "min");
		if (!unit.quantity)
			take_word(heading, word, is_qualified);
		else if (heading->unit.quantity != LOG_POWER || unit.quantity != LOG_TIME ||
			 (multiplies && !has_min))
			take_unit(heading, unit);
		follows_unit = unit.quantity;
	}
	heading->is_derived |= has_min && MAX(heading->quantity, heading->unit.quantity) > LOG_TIME;
}

/* The kernel's own files, as shell loops log them. */
static bool is_in_microwatts(const char *name)
{
	return !strcasecmp(name, "power_now") ||
	       (!strncasecmp(name, "power", 5) && is_digit(name[5]) &&
		(!strcasecmp(name + 6, "_input") || !strcasecmp(name + 6, "_average")));
}

struct log_heading log_heading(const char *name)
{
	struct log_heading heading = { 0 };
	char first[WORD_ROOM], second[WORD_ROOM];
	const char *rest = name;
	bool is_qualified = false, is_one_word;

	take_words(&heading, name, &is_qualified);
	next_word(&rest, first);
	is_one_word = !next_word(&rest, second);
	if (!heading.quantity && list_has("t,ts", first) && (is_one_word || heading.unit.quantity))
		heading.quantity = LOG_TIME;
	else if (!heading.quantity && streq(first, "p") && is_one_word)
		heading.quantity = LOG_POWER;
	if (is_in_microwatts(name))
		heading.unit = (struct log_unit){ LOG_POWER, 1e-6 };

	/* A lone "S" or "H" is apparent power or humidity. */
	if (heading.unit.quantity > LOG_TIME ||
	    (!heading.quantity && !is_qualified && strlen(name) > 1))
		heading.quantity = heading.unit.quantity;
	if (heading.unit.quantity != heading.quantity)
		heading.unit = (struct log_unit){ 0 };
	heading.has_unknown_unit =
		!heading.unit.quantity && (strpbrk(name, "([%") || strcasestr(name, "dbm"));
	if (is_qualified && heading.scope == SCOPE_SYSTEM)
		heading.scope = SCOPE_PART;
	else if (!is_qualified && !heading.scope)
		heading.scope = SCOPE_UNSAID;
	return heading;
}
