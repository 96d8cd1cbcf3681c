// SPDX-License-Identifier: GPL-2.0-only
/* Perfetto's bundles of one CPU's ftrace events. */
#include "import/perfetto.h"

enum {
	BUNDLE_COMPACT_SCHED = 4,
	BUNDLE_FTRACE_TIMESTAMP = 6,
	BUNDLE_BOOT_TIMESTAMP = 7,
	EVENT_COMMON_FLAGS = 5,
	EVENT_GENERIC = 327,
	GENERIC_NAME = 1,
	GENERIC_FIELDS = 2,
	GENERIC_FIELD_NAME = 1,
	GENERIC_FIELD_TEXT = 3,
	GENERIC_FIELD_SIGNED = 4,
	GENERIC_FIELD_UNSIGNED = 5,
};

/* Each is a list, with an element for each event. */
enum {
	SWITCH_TIMES = 1,
	SWITCH_STATES = 2,
	SWITCH_TIDS = 3,
	COMPACT_COMMS = 5,
	SWITCH_COMMS = 6,
	WAKING_TIMES = 7,
	WAKING_TIDS = 8,
	WAKING_COMMS = 11,
	WAKING_FLAGS = 12,
	COMPACT_LISTS,
};

/* Which of an event's fields are a hit's numbers and texts. A function is a symbol's number. */
struct mapping {
	bool is_used;
	uint8_t id, numbers[HIT_NUMBERS], texts[HIT_TEXTS];
};

#define MAPPED(id, ...)                            \
	{                                          \
		true, TRACEPOINT_##id, __VA_ARGS__ \
	}
#define POWER .numbers = { PERFETTO_POWER_STATE, PERFETTO_POWER_CPU_ID }
#define WAKE                       \
	{ PERFETTO_WAKE_PID },     \
	{                          \
		PERFETTO_WAKE_COMM \
	}

/* By their numbers in FtraceEvent. */
static const struct mapping mappings[] = {
	[3] = MAPPED(PRINT, .texts = { 2 }),
	[PERFETTO_EVENT_SCHED_SWITCH] = MAPPED(
		SWITCH,
		{ PERFETTO_SWITCH_PREV_PID, PERFETTO_SWITCH_NEXT_PID, PERFETTO_SWITCH_PREV_STATE },
		{ PERFETTO_SWITCH_PREV_COMM, PERFETTO_SWITCH_NEXT_COMM }),
	[PERFETTO_EVENT_CPU_FREQUENCY] = MAPPED(FREQUENCY, POWER),
	[PERFETTO_EVENT_CPU_IDLE] = MAPPED(IDLE, POWER),
	[PERFETTO_EVENT_SCHED_WAKEUP] = MAPPED(WAKEUP, WAKE),
	[PERFETTO_EVENT_SCHED_WAKING] = MAPPED(WAKING, WAKE),
	[21] = MAPPED(IPI, .texts = { 1 }),
	[PERFETTO_EVENT_SOFTIRQ_ENTRY] = MAPPED(SOFTIRQ, .numbers = { PERFETTO_SOFTIRQ_VECTOR }),
	[PERFETTO_EVENT_SOFTIRQ_EXIT] = MAPPED(SOFTIRQ_EXIT, .numbers = { 0 }),
	[PERFETTO_EVENT_IRQ_HANDLER_ENTRY] =
		MAPPED(IRQ, { PERFETTO_IRQ_NUMBER }, { PERFETTO_IRQ_NAME }),
	[PERFETTO_EVENT_IRQ_HANDLER_EXIT] = MAPPED(IRQ_EXIT, .numbers = { 0 }),
	[58] = MAPPED(WORK, .texts = { 2 }),
	[113] = MAPPED(SUSPEND, { 3 }, { 1 }),
	[114] = MAPPED(WAKEUP_NEW, WAKE),
	[235] = MAPPED(NEW_TASK, { 1, 3 }, { 2 }),
	[236] = MAPPED(RENAME, { 1 }, { 3 }),
	[553] = MAPPED(HRTIMER, .texts = { 3 }),
	[554] = MAPPED(HRTIMER_EXIT, .numbers = { 0 }),
	[557] = MAPPED(TIMER, .texts = { 3 }),
	[558] = MAPPED(TIMER_EXIT, .numbers = { 0 }),
	[559] = MAPPED(LOCAL_TIMER, .numbers = { 0 }),
};

struct bundle {
	uint64_t cpu, to_boottime;
};

static struct bytes text_or_symbol(const struct perfetto *perfetto, struct bytes text,
				   uint64_t symbol)
{
	const char *name =
		text.at ? NULL
			: texts_get(&perfetto->draft->texts,
				    pairs_lookup(&perfetto->symbols, symbol, perfetto->sequence));

	return name ? bytes_of(name) : text;
}

static void read_mapped(struct perfetto *perfetto, const struct mapping *mapping,
			struct bytes message, struct hit *hit)
{
	hit->id = mapping->id;
	for_each_field(field, message, &perfetto->malformed) {
		for (int i = 0; i < HIT_NUMBERS; i++)
			if (field.number == mapping->numbers[i])
				hit->number[i] = field.value;
		for (int i = 0; i < HIT_TEXTS; i++)
			if (field.number == mapping->texts[i])
				hit->text[i] = text_or_symbol(perfetto, field.bytes, field.value);
	}
}

/* An event that the recording Perfetto had no message for has its name and its fields' names. */
static bool read_generic(struct perfetto *perfetto, struct bytes message, struct hit *hit)
{
	const struct tracepoint *tracepoint =
		tracepoint_named(proto_flatten(message, &perfetto->malformed).bytes[GENERIC_NAME]);

	if (!tracepoint)
		return false;
	hit->id = tracepoint - tracepoints;
	for_each_field(field, message, &perfetto->malformed) {
		struct flat about;
		uint64_t value;

		if (field.number != GENERIC_FIELDS)
			continue;
		about = proto_flatten(field.bytes, &perfetto->malformed);
		value = about.value[GENERIC_FIELD_UNSIGNED] ?: about.value[GENERIC_FIELD_SIGNED];
		for (int i = 0; i < HIT_NUMBERS && tracepoint->numbers[i]; i++)
			if (bytes_are(about.bytes[GENERIC_FIELD_NAME], tracepoint->numbers[i]))
				hit->number[i] = value;
		for (int i = 0; i < HIT_TEXTS && tracepoint->texts[i]; i++)
			if (bytes_are(about.bytes[GENERIC_FIELD_NAME], tracepoint->texts[i]))
				hit->text[i] = text_or_symbol(
					perfetto, about.bytes[GENERIC_FIELD_TEXT], value);
	}
	return true;
}

/* An export does not know who woke a thread, and marks the numbers that it had to make up. */
static void undo_export(const struct perfetto *perfetto, struct hit *hit)
{
	/* After the cause of a wake-up, and the bounds of unknown time. */
	hit->rank = RANK_LATE;
	hit->tid = hit->id == TRACEPOINT_WAKEUP ? TID_UNKNOWN : perfetto_tid(perfetto, hit->tid);
	for (int i = 0; hit->id != TRACEPOINT_IDLE && i < HIT_NUMBERS; i++)
		hit->number[i] = perfetto_tid(perfetto, hit->number[i]);
}

static void read_event(struct perfetto *perfetto, struct bundle bundle, struct bytes message)
{
	struct hit hit = { .rank = RANK_MIDDLE, .cpu = bundle.cpu };
	bool is_used = false, has_time = false;

	for_each_field(field, message, &perfetto->malformed) {
		if (field.number == PERFETTO_EVENT_TIMESTAMP) {
			hit.time = field.value + bundle.to_boottime;
			has_time = true;
		} else if (field.number == PERFETTO_EVENT_PID) {
			hit.tid = field.value;
		} else if (field.number == EVENT_COMMON_FLAGS) {
			hit.context = context_of_flags(field.value);
		} else if (field.number == EVENT_GENERIC) {
			is_used = read_generic(perfetto, field.bytes, &hit);
		} else if (field.number < ARRAY_SIZE(mappings) && mappings[field.number].is_used) {
			read_mapped(perfetto, &mappings[field.number], field.bytes, &hit);
			is_used = true;
		}
	}
	if (perfetto->is_export)
		undo_export(perfetto, &hit);
	if (has_time && hit_seen(perfetto->draft, &hit) && is_used)
		hit_add(perfetto->draft, &hit);
}

static uint64_t next_in(struct perfetto *perfetto, struct bytes *list)
{
	uint64_t value;

	perfetto->malformed |= !proto_varint(list, &value);
	return value;
}

static struct bytes next_comm(struct perfetto *perfetto, struct bytes *list)
{
	uint64_t index = next_in(perfetto, list);

	perfetto->malformed |= index >= perfetto->comm_count;
	return index < perfetto->comm_count ? perfetto->comms[index] : (struct bytes){ 0 };
}

/* These leave out the running thread. Their ranks put them on the right side of an idle event. */
static void read_compact(struct perfetto *perfetto, struct bundle bundle, struct bytes message)
{
	struct bytes lists[COMPACT_LISTS] = { 0 };
	struct hit hit = { TRACEPOINT_WAKING, .time = bundle.to_boottime, .cpu = bundle.cpu,
			   .tid = TID_UNKNOWN };

	perfetto->comm_count = 0;
	for_each_field(field, message, &perfetto->malformed) {
		if (field.number == COMPACT_COMMS)
			*APPEND(perfetto->comms, perfetto->comm_count) = field.bytes;
		else if (field.number < COMPACT_LISTS)
			lists[field.number] = field.bytes;
	}
	while (bytes_size(lists[WAKING_TIMES]) && !perfetto->malformed) {
		hit.time += next_in(perfetto, &lists[WAKING_TIMES]);
		hit.number[0] = next_in(perfetto, &lists[WAKING_TIDS]);
		hit.text[0] = next_comm(perfetto, &lists[WAKING_COMMS]);
		if (lists[WAKING_FLAGS].at)
			hit.context = context_of_flags(next_in(perfetto, &lists[WAKING_FLAGS]));
		if (hit_seen(perfetto->draft, &hit))
			hit_add(perfetto->draft, &hit);
	}
	hit = (struct hit){ TRACEPOINT_SWITCH, .time = bundle.to_boottime, .cpu = bundle.cpu,
			    .tid = TID_UNKNOWN, .number = { TID_UNKNOWN } };
	while (bytes_size(lists[SWITCH_TIMES]) && !perfetto->malformed) {
		hit.time += next_in(perfetto, &lists[SWITCH_TIMES]);
		hit.number[1] = next_in(perfetto, &lists[SWITCH_TIDS]);
		hit.number[2] = next_in(perfetto, &lists[SWITCH_STATES]);
		hit.text[1] = next_comm(perfetto, &lists[SWITCH_COMMS]);
		hit.rank = hit.number[1] ? RANK_LATE : RANK_FIRST;
		if (hit_seen(perfetto->draft, &hit))
			hit_add(perfetto->draft, &hit);
	}
}

void perfetto_read_bundle(struct perfetto *perfetto, struct bytes message)
{
	struct bundle bundle = { 0 };
	bool has_lost = false;

	for_each_field(field, message, &perfetto->malformed) {
		if (field.number == PERFETTO_BUNDLE_CPU)
			bundle.cpu = field.value;
		else if (field.number == PERFETTO_BUNDLE_LOST_EVENTS)
			has_lost = field.value;
		else if (field.number == BUNDLE_BOOT_TIMESTAMP)
			bundle.to_boottime += field.value;
		else if (field.number == BUNDLE_FTRACE_TIMESTAMP)
			bundle.to_boottime -= field.value;
	}
	/* Each bundle measures it anew, and the jitter would put their events out of order. */
	perfetto->to_boottime = perfetto->to_boottime ?: bundle.to_boottime;
	bundle.to_boottime = bundle.to_boottime ? perfetto->to_boottime : 0;
	if (has_lost) {
		perfetto->flagged_losses++;
		draft_lost(perfetto->draft, bundle.cpu, 1);
	}
	for_each_field(field, message, &perfetto->malformed) {
		if (field.number == PERFETTO_BUNDLE_EVENT)
			read_event(perfetto, bundle, field.bytes);
		else if (field.number == BUNDLE_COMPACT_SCHED)
			read_compact(perfetto, bundle, field.bytes);
	}
}
