// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the event whose samples are the hotspots, as those of different events do not add up. */
#include "import/perf_data.h"

#include <inttypes.h>

#define MOST_LISTED 8

static bool is_clock(const struct perf_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       event->attr.config <= PERF_COUNT_SW_TASK_CLOCK;
}

/* "cycles", for "cpu_atom/cycles/P" and "cycles:pp" too: a hybrid CPU has one for each kind of
 * core. */
static struct bytes plain_name(const struct perf_event *event)
{
	struct bytes name = bytes_of(event->name ?: "");

	if (event->attr.type == PERF_TYPE_TRACEPOINT)
		return name;
	if (event->attr.type == PERF_TYPE_HARDWARE &&
	    (uint32_t)event->attr.config == PERF_COUNT_HW_CPU_CYCLES)
		return bytes_of("cycles");
	if (!event->name && is_clock(event))
		return bytes_of("cpu-clock");
	if (bytes_start_with(name, "cpu_") || bytes_start_with(name, "armv"))
		bytes_skip_past(&name, "/");
	if (bytes_start_with(name, "cpu/"))
		return name;
	name = bytes_before(bytes_before(name, '/'), ':');
	return bytes_are(name, "cpu-cycles") || bytes_are(name, "cpu_cycles") ? bytes_of("cycles")
									      : name;
}

static int merit(const struct perf_event *event, const char *wanted)
{
	if (wanted)
		return streq(event->name, wanted) || bytes_are(plain_name(event), wanted);
	if (event->attr.type == PERF_TYPE_TRACEPOINT || !event->attr.sample_period ||
	    (event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY))
		return 0;
	return 1 + (is_clock(event) || bytes_are(plain_name(event), "cycles"));
}

void perf_choose_event(struct perf *perf)
{
	const char *wanted = perf->draft->options->sample_event;
	struct perf_event *best = perf->events;
	const char *name;

	perf->has_chosen = true;
	for (size_t i = 0; i < perf->event_count; i++)
		if (merit(&perf->events[i], wanted) > merit(best, wanted))
			best = &perf->events[i];
	if (!merit(best, wanted))
		return;
	best->is_chosen = true;
	name = draft_keep(perf->draft, plain_name(best));
	for (size_t i = 0; *name && i < perf->event_count; i++)
		perf->events[i].is_chosen |= merit(&perf->events[i], wanted) &&
					     bytes_are(plain_name(&perf->events[i]), name);
}

static char *list_others(const struct perf *perf)
{
	char *list = NULL;
	size_t count = 0;

	for (size_t i = 0; i < perf->event_count && count < MOST_LISTED; i++) {
		const struct perf_event *event = &perf->events[i];
		AUTO_FREE char *text = NULL;

		if (event->is_chosen || !event->samples ||
		    (event->attr.type == PERF_TYPE_TRACEPOINT && perf->sample_count))
			continue;
		text = xasprintf("%s (%" PRIu64 ")", event->name ?: "an unnamed one",
				 event->samples);
		append_text(&list, ", ", text);
		count++;
	}
	return list;
}

/* Of whole CPUs, cycles come at perf's rate only while a CPU is busy, so they tell no time. */
static double seconds_per_sample(const struct perf *perf, const struct perf_event *event)
{
	if (is_clock(event))
		return perf->code->usual_period / NS_PER_S;
	if (event->attr.freq && bytes_are(plain_name(event), "cycles") &&
	    !(event->attr.sample_type & PERF_SAMPLE_CPU))
		return 1 / (double)event->attr.sample_freq;
	return NAN;
}

static void describe_samples(struct perf *perf, const struct perf_event *event)
{
	struct draft *draft = perf->draft;
	AUTO_FREE char *others = list_others(perf);
	AUTO_FREE char *interval = xasprintf("%.1f", seconds_per_sample(perf, event) * NS_PER_S);
	const char *name = event->name ?: "the first event";

	draft_info(draft, "sampling", plain_name(event));
	if (isfinite(seconds_per_sample(perf, event)))
		draft_info(draft, "sampling_ns", bytes_of(interval));
	if (event->attr.exclude_kernel)
		draft_info(draft, "sampled_user_only", bytes_of("1"));
	if (!perf->has_chains)
		draft_info(draft, "no_stacks", bytes_of("1"));
	if (event->attr.sample_type & PERF_SAMPLE_STACK_USER)
		draft_note(draft, "The stacks that --call-graph dwarf copied are not unwound, so "
				  "user code has no callers: record with --call-graph fp.");
	if (others)
		draft_note(draft,
			   "Hotspots are the %" PRIu64 " samples of %s. -sample-event NAME takes "
			   "those of another event: %s.",
			   perf->sample_count, name, others);
}

void perf_describe_events(struct perf *perf)
{
	struct draft *draft = perf->draft;
	AUTO_FREE char *others = list_others(perf);

	draft->lost += perf->lost_in_sum - MIN(perf->lost_in_sum, perf->lost_in_rings);
	perf->code->usual_period = fmax(ratio(perf->period_sum, (double)perf->sample_count), 1);
	perf_code_match_kernel(perf->code);
	if (draft_has(draft, EVENT_SLEPT))
		draft_info(draft, "wake_stacks", bytes_of("system"));
	if (perf->left_out_tracepoints)
		draft_note(draft, "%" PRIu64 " hits of tracepoints are left out, as %s.",
			   perf->left_out_tracepoints, perf->why_left_out);
	if (draft->options->sample_event && !perf->sample_count)
		draft_fail(draft, "-sample-event: it has no samples of %s, only of: %s",
			   draft->options->sample_event, others ?: "nothing");
	for (size_t i = 0; perf->sample_count && i < perf->event_count; i++) {
		if (perf->events[i].is_chosen) {
			describe_samples(perf, &perf->events[i]);
			break;
		}
	}
}
