// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/schedule.h"

static void add_phase(struct schedule *schedule, uint64_t time, const char *label)
{
	size_t number = schedule->forgotten_phases + schedule->phase_count;
	char *name = label ? xstrdup(label) : xasprintf("mark %zu", number);

	*APPEND(schedule->phases, schedule->phase_count) = (struct phase){ name, time };
}

void schedule_add_edge(struct schedule *schedule, enum pp_edge type, uint64_t time,
		       const char *label)
{
	struct measured *last =
		schedule->span_count ? &schedule->spans[schedule->span_count - 1] : NULL;
	bool measuring = last && last->to == FOREVER;
	uint64_t before = 0;

	if (type == PP_EDGE_DATA_LIMIT)
		schedule->data_limit = time;
	if (type > PP_EDGE_STOP || !time || time > schedule->horizon || time < schedule->last_edge)
		return;
	schedule->last_edge = time;
	if (!schedule->origin) {
		schedule->origin = time;
		add_phase(schedule, time, "(start)");
	}
	if (measuring)
		last->to = time;
	if (last)
		before = last->ns_before + last->to - last->from;
	if (type == PP_EDGE_MARK)
		add_phase(schedule, time, label);
	if (type == PP_EDGE_STOP)
		schedule->horizon = time;
	if (type == PP_EDGE_RESUME || (type == PP_EDGE_MARK && measuring))
		*APPEND(schedule->spans, schedule->span_count) =
			(struct measured){ time, FOREVER, before, schedule->phase_count - 1 };
}

void schedule_forget(struct schedule *schedule, uint64_t time)
{
	const struct measured *first = schedule_span_after(schedule, time);
	size_t phases = 0;

	if (first) {
		schedule->span_count -= first - schedule->spans;
		memmove(schedule->spans, first, schedule->span_count * sizeof(*first));
	}
	while (first && phases < schedule->spans->phase &&
	       schedule->phases[phases + 1].from <= time)
		free(schedule->phases[phases++].label);
	schedule->forgotten_phases += phases;
	schedule->phase_count -= phases;
	memmove(schedule->phases, schedule->phases + phases,
		schedule->phase_count * sizeof(*schedule->phases));
	for (size_t i = 0; i < schedule->span_count; i++)
		schedule->spans[i].phase -= phases;
}

void schedule_release(struct schedule *schedule)
{
	for (size_t i = 0; i < schedule->phase_count; i++)
		free(schedule->phases[i].label);
	free(schedule->phases);
	free(schedule->spans);
}

const struct measured *schedule_span_after(const struct schedule *schedule, uint64_t time)
{
	size_t low = 0, high = schedule->span_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (schedule->spans[middle].to > time)
			high = middle;
		else
			low = middle + 1;
	}
	return low < schedule->span_count ? &schedule->spans[low] : NULL;
}

static uint64_t measured_before(const struct schedule *schedule, uint64_t time)
{
	const struct measured *span = schedule_span_after(schedule, time);

	if (!schedule->span_count)
		return 0;
	span = span ?: &schedule->spans[schedule->span_count - 1];
	return span->ns_before + MIN(MAX(time, span->from), span->to) - span->from;
}

uint64_t schedule_measured_ns(const struct schedule *schedule, uint64_t from, uint64_t to)
{
	to = MIN(to, schedule->horizon);
	return from < to ? measured_before(schedule, to) - measured_before(schedule, from) : 0;
}
