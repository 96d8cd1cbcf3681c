// SPDX-License-Identifier: GPL-2.0-only
/*
 *     bash-1314    [000] d.h2. 11864.996216: sched_waking: ...		tracefs
 *     bash-1314    (   1314) [000] d.h2 11864.996216: sched_waking: ...	atrace
 * top:  bash-1314  [000] 11864.996216123: sched_waking:   ...		trace-cmd report -t
 *     bash-1314    0d.h2. 11864.996216: sched_waking:   ...		trace-cmd report -l
 *     bash-1314      0d.h2. 11864996216us!: sched_waking: ...		latency-format
 */
#include "import/ftrace_line.h"

#include <stddef.h>

/* How far into a line its CPU can be: after an instance's name, a thread's and two numbers. */
#define MAX_LEAD_BYTES 320
#define NS_DIGITS 9

static bool is_digit(char c)
{
	return (unsigned char)(c - '0') < 10;
}

static inline void skip_spaces(struct bytes *rest)
{
	const uint64_t spaces = 0x2020202020202020;
	const char *at = rest->at;
	uint64_t word;

	/* Eight at once, as the padding's changing width defeats the prediction of a loop. */
	while (rest->end - at >= (ptrdiff_t)sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		if (word != spaces) {
			rest->at = at + __builtin_ctzll(le64toh(word) ^ spaces) / 8;
			return;
		}
		at += sizeof(word);
	}
	while (at < rest->end && *at == ' ')
		at++;
	rest->at = at;
}

static void trim_spaces(struct bytes *text)
{
	while (text->end > text->at && text->end[-1] == ' ')
		text->end--;
}

/* Takes a number off the end. */
static bool trim_number(struct bytes *text, uint64_t *value)
{
	const char *at = text->end;
	uint64_t sum = 0, worth = 1;

	for (; at > text->at && is_digit(at[-1]) && worth <= UINT32_MAX; worth *= 10)
		sum += (*--at - '0') * worth;
	text->end = at;
	*value = sum;
	return worth > 1;
}

/* "comm-tid", and then maybe "(tgid)" or "(-----)". A name may hold any of these signs. */
static inline __attribute__((always_inline)) bool read_task(struct bytes task, struct line *line,
							    struct hit *hit)
{
	line->tgid = 0;
	trim_spaces(&task);
	if (task.end > task.at && task.end[-1] == ')') {
		task.end--;
		trim_number(&task, &line->tgid);
		task.end = memrchr(task.at, '(', bytes_size(task)) ?: (const void *)task.at;
		trim_spaces(&task);
	}
	if (!trim_number(&task, &hit->tid) || task.end == task.at || *--task.end != '-')
		return false;
	line->comm = task;
	return true;
}

/* In a hard interrupt, a soft one or an NMI. Capitals are for one inside another. */
static bool is_context_flag(char flag)
{
	return (flag | 0x20) == 'h' || flag == 's' || (flag | 0x20) == 'z';
}

/* The context is the third, or the fourth in kernels with a flag for lazy preemption. */
static inline void read_flags(struct bytes *rest, struct hit *hit)
{
	const char *flags = rest->at;

	hit->context = CONTEXT_UNKNOWN;
	if (rest->at == rest->end || (*flags != '.' && *flags < 'A'))
		return;
	while (rest->at < rest->end && *rest->at != ' ')
		rest->at++;
	if (rest->at - flags > 3)
		hit->context = is_context_flag(flags[2]) || is_context_flag(flags[3])
				       ? CONTEXT_INTERRUPT
				       : CONTEXT_TASK;
	skip_spaces(rest);
}

static inline __attribute__((always_inline)) bool read_time(struct bytes *rest, struct line *line,
							    struct hit *hit)
{
	static const uint32_t scales[] = { 0,	  100000000, 10000000, 1000000, 100000,
					   10000, 1000,	     100,      10,	1 };
	uint64_t whole, fraction = 0, unit = NS_PER_S;
	const char *point;

	if (!bytes_decimal(rest, &whole))
		return false;
	line->in_ticks = false;
	point = rest->at;
	if (bytes_skip(rest, ".")) {
		if (!bytes_decimal(rest, &fraction) || rest->at - point > NS_DIGITS + 1)
			return false;
		fraction *= scales[rest->at - point - 1];
	} else if (bytes_skip(rest, "us")) {
		unit = NS_PER_US;
		/* A sign for how long the delay to the next line is. */
		rest->at += rest->at < rest->end && *rest->at != ':';
	} else {
		line->in_ticks = true;
	}
	hit->time = __builtin_mul_overflow(whole, unit, &whole) || whole > MAX_TIME
			    ? MAX_TIME
			    : whole + fraction;
	return bytes_skip(rest, ":");
}

/* All that follows the CPU's number. */
static inline __attribute__((always_inline)) bool read_rest(struct bytes rest, struct line *line,
							    struct hit *hit)
{
	skip_spaces(&rest);
	read_flags(&rest, hit);
	if (!read_time(&rest, line, hit))
		return false;
	skip_spaces(&rest);
	/* trace-cmd report --ts-diff */
	if (bytes_start_with(rest, "(+") && bytes_skip_past(&rest, ")"))
		skip_spaces(&rest);
	line->event = bytes_before(rest, ':');
	rest.at = line->event.end;
	bytes_skip(&rest, ":");
	skip_spaces(&rest);
	line->fields = rest;
	return true;
}

static bool read_latency_form(struct bytes lead, const char *end, struct line *line,
			      struct hit *hit)
{
	for (const char *at = lead.at; at + 1 < lead.end; at++) {
		struct bytes rest = { at + 1, end };

		if (*at == ' ' && bytes_decimal(&rest, &hit->cpu) && rest.at < end &&
		    *rest.at != ' ' && read_task((struct bytes){ lead.at, at }, line, hit) &&
		    read_rest(rest, line, hit))
			return true;
	}
	return false;
}

bool line_read(struct bytes text, struct line *line, struct hit *hit)
{
	struct bytes lead = { text.at, text.at + MIN(bytes_size(text), MAX_LEAD_BYTES) };

	for (const char *at = text.at; (at = memchr(at, '[', lead.end - at)); at++) {
		struct bytes rest = { at + 1, text.end };

		if (bytes_decimal(&rest, &hit->cpu) && bytes_skip(&rest, "]") &&
		    read_task((struct bytes){ text.at, at }, line, hit) &&
		    read_rest(rest, line, hit))
			return true;
	}
	return read_latency_form(lead, text.end, line, hit);
}
