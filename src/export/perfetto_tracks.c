// SPDX-License-Identifier: GPL-2.0-only
/* Packets, tracks and the events on them. */
#include "export/perfetto.h"
#include "report/text.h"

#define WRITE_BYTES 262144
#define SEQUENCE_ID 1

struct message *packet_open(struct trace *trace, unsigned int payload, uint64_t time)
{
	struct message *packets = &trace->packets;

	trace->packet_start = open_nested(packets, PERFETTO_TRACE_PACKET);
	if (time)
		put_number(packets, PERFETTO_PACKET_TIMESTAMP, time + trace->to_boottime);
	put_number(packets, PERFETTO_PACKET_SEQUENCE_ID, SEQUENCE_ID);
	if (!trace->payload_start)
		put_number(packets, PERFETTO_PACKET_SEQUENCE_FLAGS, PERFETTO_STATE_CLEARED);
	trace->payload_start = open_nested(packets, payload);
	return packets;
}

void packet_close(struct trace *trace)
{
	struct message *packets = &trace->packets;

	close_nested(packets, trace->payload_start);
	close_nested(packets, trace->packet_start);
	if (packets->size < WRITE_BYTES)
		return;
	fwrite(packets->bytes, packets->size, 1, trace->out);
	packets->size = 0;
}

struct message *event_open(struct trace *trace, uint64_t track, enum perfetto_event_type type,
			   uint64_t time)
{
	struct message *event = packet_open(trace, PERFETTO_PACKET_TRACK_EVENT, time);

	put_number(event, PERFETTO_TRACK_EVENT_TYPE, type);
	put_number(event, PERFETTO_TRACK_EVENT_TRACK_UUID, track);
	return event;
}

uint64_t track_new(struct trace *trace, uint64_t parent, const char *name, const char *unit)
{
	struct message *track = packet_open(trace, PERFETTO_PACKET_TRACK_DESCRIPTOR, 0);

	put_number(track, PERFETTO_TRACK_UUID, ++trace->track_count);
	put_text(track, PERFETTO_TRACK_NAME, name);
	if (parent)
		put_number(track, PERFETTO_TRACK_PARENT_UUID, parent);
	if (unit) {
		size_t counter = open_nested(track, PERFETTO_TRACK_COUNTER);

		put_text(track, PERFETTO_COUNTER_UNIT_NAME, unit);
		close_nested(track, counter);
	}
	packet_close(trace);
	return trace->track_count;
}

uint64_t track_once(struct trace *trace, uint64_t *uuid, uint64_t parent, const char *name)
{
	if (!*uuid)
		*uuid = track_new(trace, parent, name, NULL);
	return *uuid;
}

struct piece measured_part(const struct trace *trace, uint64_t from, uint64_t to)
{
	const struct schedule *schedule = &trace->catalog->schedule;
	const struct measured *span, *last = schedule->spans + schedule->span_count - 1;

	from = MAX(from, trace->job->begin);
	to = MIN(to, trace->job->end);
	span = schedule_span_after(schedule, from);
	if (!span)
		return (struct piece){ 0 };
	from = MAX(from, span->from);
	/* A mark is no break. */
	while (span < last && span->to < to && span[1].from == span->to)
		span++;
	if (from == span->to && from < to)
		return measured_part(trace, from, to);
	return (struct piece){ from, MIN(to, span->to), NULL };
}

void track_slices(struct trace *trace, uint64_t track, const char *name, uint64_t from, uint64_t to)
{
	for_each_measured(part, trace, from, to)
	{
		put_text(event_open(trace, track, PERFETTO_TYPE_SLICE_BEGIN, part.from),
			 PERFETTO_TRACK_EVENT_NAME, name);
		packet_close(trace);
		event_open(trace, track, PERFETTO_TYPE_SLICE_END, part.to);
		packet_close(trace);
	}
}

struct message *encoded_for(struct trace *trace, const void *subject)
{
	struct encoded *encoded;

	hash_find(trace->encoded, &subject, encoded);
	if (!encoded) {
		encoded = xcalloc(1, sizeof(*encoded));
		encoded->key = subject;
		hash_add(trace->encoded, encoded);
	}
	return &encoded->fields;
}

void put_text(struct message *message, unsigned int field, const char *text)
{
	AUTO_FREE char *printable = text ? text_printable(text, 0) : NULL;

	if (printable)
		put_bytes(message, field, printable, strlen(printable));
}

void annotate_text(struct message *event, const char *name, const char *text)
{
	size_t annotation;

	if (!text)
		return;
	annotation = open_nested(event, PERFETTO_TRACK_EVENT_ANNOTATIONS);
	put_text(event, PERFETTO_ANNOTATION_NAME, name);
	put_text(event, PERFETTO_ANNOTATION_STRING, text);
	close_nested(event, annotation);
}

void annotate_number(struct message *event, const char *name, uint64_t number)
{
	size_t annotation = open_nested(event, PERFETTO_TRACK_EVENT_ANNOTATIONS);

	put_text(event, PERFETTO_ANNOTATION_NAME, name);
	put_number(event, PERFETTO_ANNOTATION_UINT, number);
	close_nested(event, annotation);
}
