// SPDX-License-Identifier: GPL-2.0-only
/* Reads back what "-export perfetto" says in tracks of its own. */
#include "import/perfetto.h"

enum purpose {
	TRACK_MEASURED,
	TRACK_MARKS,
	TRACK_IDLE,
	TRACK_WAKEUPS,
	TRACK_METER,
	TRACK_NOT_READ,
};

struct own_track {
	enum purpose purpose;
	uint32_t subject; /* the CPU or the meter */
	bool is_unseen;	  /* the open slice is one of unknown time */
};

struct track_event {
	struct bytes message, name;
	uint64_t type, uuid, value;
};

static bool is_of_cpu(const char *name, const char *format, uint32_t *cpu)
{
	AUTO_FREE char *expected = NULL;

	*cpu = strtoul(name + strcspn(name, "0123456789"), NULL, 10);
	expected = xasprintf(format, *cpu);
	return streq(name, expected);
}

static bool find_meter(struct perfetto *perfetto, struct bytes name, uint32_t *meter)
{
	uint32_t place =
		pairs_lookup(&perfetto->meters, texts_intern(&perfetto->draft->texts, name), 0);

	*meter = place - 1;
	return place;
}

static bool find_purpose(struct perfetto *perfetto, struct flat *about, struct own_track *track)
{
	struct bytes name = about->bytes[PERFETTO_TRACK_NAME];
	const char *text = draft_keep(perfetto->draft, name);
	size_t suffix = strlen(PERFETTO_NOT_READ_SUFFIX);

	if (!text)
		return false;
	if (about->bytes[PERFETTO_TRACK_COUNTER].at) {
		track->purpose = TRACK_METER;
		return find_meter(perfetto, name, &track->subject);
	}
	if (streq(text, PERFETTO_MARKS_TRACK)) {
		track->purpose = TRACK_MARKS;
		return true;
	}
	if (bytes_size(name) > suffix &&
	    bytes_are((struct bytes){ name.end - suffix, name.end }, PERFETTO_NOT_READ_SUFFIX)) {
		track->purpose = TRACK_NOT_READ;
		return find_meter(perfetto, (struct bytes){ name.at, name.end - suffix },
				  &track->subject);
	}
	track->purpose =
		is_of_cpu(text, PERFETTO_IDLE_TRACK, &track->subject) ? TRACK_IDLE : TRACK_WAKEUPS;
	return (track->purpose == TRACK_IDLE ||
		is_of_cpu(text, PERFETTO_WAKEUPS_TRACK, &track->subject)) &&
	       draft_cpu_exists(perfetto->draft, track->subject);
}

void perfetto_read_track(struct perfetto *perfetto, struct bytes descriptor)
{
	struct flat about = proto_flatten(descriptor, &perfetto->malformed);
	struct own_track track = { .purpose = TRACK_MEASURED };

	/* It is an export's first, and Perfetto's own uuids are hashes. */
	if (about.value[PERFETTO_TRACK_UUID] == 1 &&
	    bytes_are(about.bytes[PERFETTO_TRACK_NAME], PERFETTO_MEASURED_TRACK))
		perfetto->is_export = perfetto->draft->names_states = true;
	else if (!perfetto->is_export || !find_purpose(perfetto, &about, &track))
		return;
	*APPEND(perfetto->own_tracks, perfetto->own_track_count) = track;
	*pairs_value(&perfetto->tracks, about.value[PERFETTO_TRACK_UUID], 0) =
		perfetto->own_track_count;
}

/* By the order of "names", which ends with NULL. */
struct annotations {
	uint64_t number[FLAT_FIELDS];
	struct bytes text[FLAT_FIELDS];
};

static struct annotations read_annotations(struct perfetto *perfetto,
					   const struct track_event *event,
					   const char *const *names)
{
	struct annotations found = { 0 };

	for_each_field(field, event->message, &perfetto->malformed) {
		struct flat annotation;

		if (field.number != PERFETTO_TRACK_EVENT_ANNOTATIONS)
			continue;
		annotation = proto_flatten(field.bytes, &perfetto->malformed);
		for (int i = 0; names[i]; i++) {
			if (bytes_are(annotation.bytes[PERFETTO_ANNOTATION_NAME], names[i])) {
				found.number[i] = annotation.value[PERFETTO_ANNOTATION_UINT];
				found.text[i] = annotation.bytes[PERFETTO_ANNOTATION_STRING];
			}
		}
	}
	return found;
}

static void add_edge(struct perfetto *perfetto, enum pp_edge type, struct bytes label)
{
	struct draft *draft = perfetto->draft;

	draft_add(draft, (struct event){ perfetto->time, .kind = EVENT_EDGE, .a = type,
					 .b = texts_intern(&draft->texts, label) });
}

static void read_remark(struct perfetto *perfetto, const struct track_event *event)
{
	enum {
		NAME,
		CPU,
		INDEX,
		POLLS,
		IN_TOTAL,
		COUNT
	};
	struct draft *draft = perfetto->draft;
	struct annotations about = read_annotations(
		perfetto, event,
		(const char *[]){ "name", "cpu", "index", "polls", "in_total", "count", NULL });
	struct meter meter = { { .role = PP_ROLE_ENERGY,
				 .flags = about.number[IN_TOTAL] ? PP_COUNTER_IN_TOTAL : 0 },
			       .reading = READING_STEP };

	if (bytes_are(event->name, PERFETTO_METER_INSTANT) && about.text[NAME].at)
		perfetto_meter(perfetto, about.text[NAME], meter);
	else if (bytes_are(event->name, PERFETTO_IDLE_STATE_INSTANT) &&
		 draft_cpu_exists(draft, about.number[CPU]))
		*APPEND(draft->records, draft->record_count) = (struct pp_record){
			PP_RECORD_IDLE_STATE, about.number[CPU],
			.idle_state = { about.number[INDEX],
					about.number[POLLS] ? PP_IDLE_POLLS : 0 },
			.name = draft_keep(draft, about.text[NAME])
		};
	else if (bytes_are(event->name, PERFETTO_LACKS_INSTANT))
		draft->lacks = draft_keep(draft, about.text[NAME]);
	else
		draft->lost += about.number[COUNT];
}

static void read_window(struct perfetto *perfetto, const struct track_event *event)
{
	struct draft *draft = perfetto->draft;

	if (event->type == PERFETTO_TYPE_SLICE_END && draft->begin) {
		draft->end = MAX(MAX(draft->end, draft->begin), perfetto->time);
		add_edge(perfetto, PP_EDGE_PAUSE, (struct bytes){ 0 });
	} else if (event->type == PERFETTO_TYPE_SLICE_BEGIN) {
		if (draft->begin)
			add_edge(perfetto, PP_EDGE_RESUME, (struct bytes){ 0 });
		draft->begin = draft->begin ?: perfetto->time;
	} else {
		read_remark(perfetto, event);
	}
}

static void read_idle_slice(struct perfetto *perfetto, struct own_track *track,
			    const struct track_event *event)
{
	enum unseen what = bytes_are(event->name, PERFETTO_OFFLINE_SLICE)	 ? UNSEEN_OFFLINE
			   : bytes_are(event->name, PERFETTO_NOT_RECORDED_SLICE) ? UNSEEN_BEGINS
										 : UNSEEN_ENDS;

	if (what != UNSEEN_ENDS || track->is_unseen)
		draft_add(perfetto->draft,
			  (struct event){ perfetto->time, .cpu = track->subject,
					  .kind = EVENT_UNSEEN, .rank = RANK_MIDDLE, .a = what });
	track->is_unseen = what != UNSEEN_ENDS;
}

static void read_cause(struct perfetto *perfetto, const struct track_event *event)
{
	enum {
		ENTRY,
		ORIGIN,
		ORIGIN_ID,
		REMOTE,
		IRQ,
		TID,
		TIMER,
		WORK,
		IRQ_NAME,
		ORIGIN_IRQ_NAME,
		PROFILER
	};
	struct draft *draft = perfetto->draft;
	struct annotations about = read_annotations(
		perfetto, event,
		(const char *[]){ "entry", "origin", "origin_id", "remote", "irq", "tid", "timer",
				  "work", "irq_name", "origin_irq_name", "profiler", NULL });
	struct pp_event sleep = { .kind = PP_EVENT_SLEEP,
				  .tid = perfetto_tid(perfetto, about.number[TID]) % MAX_TID,
				  .flags = about.number[REMOTE] ? PP_SPAN_REMOTE : 0,
				  .entry = about.number[ENTRY],
				  .irq = about.number[IRQ],
				  .origin = about.number[ORIGIN],
				  .origin_id = about.number[ORIGIN_ID],
				  .work = texts_intern(&draft->texts, about.text[WORK]) };

	if (about.number[PROFILER] && sleep.tid)
		draft_thread(draft, sleep.tid)->in_profiler = true;
	if (sleep.origin == PP_ORIGIN_TIMER)
		sleep.origin_id = texts_intern(&draft->texts, about.text[TIMER]);
	else if (sleep.origin == PP_ORIGIN_TASK)
		sleep.origin_id = perfetto_tid(perfetto, sleep.origin_id) % MAX_TID;
	*APPEND(draft->causes, draft->cause_count) =
		(struct draft_cause){ sleep, texts_intern(&draft->texts, about.text[IRQ_NAME]),
				      texts_intern(&draft->texts, about.text[ORIGIN_IRQ_NAME]) };
}

/* The same few causes come again and again, and are known by their bytes. */
static void read_wakeup(struct perfetto *perfetto, uint32_t cpu, const struct track_event *event)
{
	uint32_t id = texts_intern_whole(&perfetto->causes, event->message);

	if (id > perfetto->draft->cause_count)
		read_cause(perfetto, event);
	draft_add(perfetto->draft,
		  (struct event){ perfetto->time, .cpu = cpu, .kind = EVENT_CAUSE, .a = id - 1 });
}

void perfetto_read_track_event(struct perfetto *perfetto, struct bytes message)
{
	struct track_event event = { .message = message };
	struct own_track *track;
	uint32_t place;

	if (!perfetto->is_export)
		return;
	for_each_field(field, message, &perfetto->malformed) {
		if (field.number == PERFETTO_TRACK_EVENT_TYPE)
			event.type = field.value;
		else if (field.number == PERFETTO_TRACK_EVENT_TRACK_UUID)
			event.uuid = field.value;
		else if (field.number == PERFETTO_TRACK_EVENT_NAME)
			event.name = field.bytes;
		else if (field.number == PERFETTO_TRACK_EVENT_DOUBLE_COUNTER_VALUE)
			event.value = field.value;
	}
	place = pairs_lookup(&perfetto->tracks, event.uuid, 0);
	if (!place || !perfetto->time || !draft_cover(perfetto->draft, perfetto->time))
		return;
	track = &perfetto->own_tracks[place - 1];
	if (track->purpose == TRACK_MEASURED)
		read_window(perfetto, &event);
	else if (track->purpose == TRACK_MARKS)
		add_edge(perfetto, PP_EDGE_MARK, event.name);
	else if (track->purpose == TRACK_IDLE)
		read_idle_slice(perfetto, track, &event);
	else if (track->purpose == TRACK_WAKEUPS)
		read_wakeup(perfetto, track->subject, &event);
	else if (track->purpose == TRACK_METER)
		perfetto_add_reading(perfetto, track->subject, perfetto->time,
				     double_from_bits(event.value));
	else if (event.type == PERFETTO_TYPE_SLICE_BEGIN)
		perfetto_add_reading(perfetto, track->subject, perfetto->time, NAN);
}
