// SPDX-License-Identifier: GPL-2.0-only
/* What perf says of the machine, its events and the binaries. */
#include "import/perf_data.h"

#include <sys/utsname.h>

#define TRACING_MAGIC "\x17\x08\x44tracing"
#define BUILD_ID_BYTES 20
#define MISC_BUILD_ID_SIZE (1 << 15)
/* Many times the tracepoints of any kernel, and the CPUs times the events of any run. */
#define MAX_EVENTS 65536
#define MAX_IDS (1U << 22)

enum {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_EVENT_DESC = 12,
	FEATURE_DIR_FORMAT = 24,
	FEATURE_CLOCK_DATA = 29,
};

void perf_add_event(struct perf *perf, struct bytes attr, struct bytes ids)
{
	struct perf_event *event;

	perf->id_count += bytes_size(ids) / sizeof(uint64_t);
	if (!attr.at || perf->event_count == MAX_EVENTS || perf->id_count > MAX_IDS) {
		draft_fail(perf->draft, "an event is damaged, or there are over %d", MAX_EVENTS);
		return;
	}
	event = APPEND(perf->events, perf->event_count);
	memcpy(&event->attr, attr.at, MIN(bytes_size(attr), sizeof(event->attr)));
	perf->is_per_task |= event->attr.enable_on_exec && event->attr.type == PERF_TYPE_TRACEPOINT;
	while (bytes_size(ids) >= sizeof(uint64_t))
		*pairs_value(&perf->ids, bytes_u64(&ids), 0) = perf->event_count;
}

void perf_name_event(struct perf *perf, uint64_t id, struct bytes name)
{
	uint32_t place = pairs_lookup(&perf->ids, id, 0);

	if (place)
		perf->events[place - 1].name = draft_keep(perf->draft, name);
}

static struct bytes sized_by_u32(struct bytes *bytes)
{
	uint32_t size = bytes_u32(bytes);

	return bytes_take(bytes, size);
}

static struct bytes sized_by_u64(struct bytes *bytes)
{
	uint64_t size = bytes_u64(bytes);

	return bytes_take(bytes, size);
}

static struct bytes padded_text(struct bytes *bytes)
{
	return bytes_before(sized_by_u32(bytes), '\0');
}

static void read_formats(struct layouts *layouts, struct bytes *data)
{
	for (uint32_t count = bytes_u32(data); count && data->at; count--)
		layouts_add_format(layouts, sized_by_u64(data));
}

/* It is laid out as the start of a trace.dat of version 6. */
static bool is_within_limit(struct perf *perf, struct bytes section)
{
	return section.at ||
	       draft_fail(perf->draft, "a section of its header is over the limit of %u bytes",
			  MAX_PIECE_BYTES);
}

void perf_read_tracing_data(struct perf *perf, struct bytes data)
{
	struct layouts *layouts = &perf->code->layouts;

	if (!is_within_limit(perf, data))
		return;
	if (!bytes_skip(&data, TRACING_MAGIC))
		data = (struct bytes){ 0 };
	bytes_string(&data);
	/* The byte order, the size of a long and that of a page; then the ring's two headers. */
	bytes_take(&data, 2 + sizeof(uint32_t));
	for (int i = 0; i < 2; i++) {
		bytes_string(&data);
		sized_by_u64(&data);
	}
	read_formats(layouts, &data);
	for (uint32_t systems = bytes_u32(&data); systems && data.at; systems--) {
		bytes_string(&data);
		read_formats(layouts, &data);
	}
	layouts_add_kallsyms(layouts, sized_by_u32(&data));
	layouts_add_strings(layouts, sized_by_u32(&data));
	if (!data.at)
		draft_fail(perf->draft, "the formats of the tracepoints are damaged");
}

void perf_read_build_id(struct perf *perf, uint16_t misc, struct bytes body)
{
	static const char zeros[sizeof(uint32_t)];
	struct bytes id;

	bytes_u32(&body);
	id = bytes_take(&body, BUILD_ID_BYTES + sizeof(uint32_t));
	if (!id.at)
		return;
	id.end = id.at + BUILD_ID_BYTES;
	/* An older perf pads a shorter one with zeros, and does not say so. */
	if (misc & MISC_BUILD_ID_SIZE)
		id.end = id.at + MIN((uint8_t)*id.end, BUILD_ID_BYTES);
	else
		while (id.end > id.at && memcmp(id.end - sizeof(zeros), zeros, sizeof(zeros)) == 0)
			id.end -= sizeof(zeros);
	perf_code_add_build_id(perf->code, bytes_before(body, '\0'), id);
}

static void read_build_ids(struct perf *perf, struct bytes list)
{
	while (bytes_size(list)) {
		struct perf_event_header header;

		bytes_copy(&list, &header, sizeof(header));
		perf_read_build_id(perf, header.misc,
				   bytes_take(&list, header.size - sizeof(header)));
	}
}

static void read_event_names(struct perf *perf, struct bytes list)
{
	uint32_t count = bytes_u32(&list), attr_size = bytes_u32(&list);

	for (uint32_t i = 0; i < count && i < perf->event_count && list.at; i++) {
		uint32_t id_count;

		bytes_take(&list, attr_size);
		id_count = bytes_u32(&list);
		perf->events[i].name = draft_keep(perf->draft, padded_text(&list));
		bytes_take(&list, id_count * sizeof(uint64_t));
	}
}

static void read_uname(struct perf *perf, uint64_t feature, struct bytes text)
{
	const struct bytes none = { 0 };
	struct utsname here;

	uname(&here);
	if (feature == FEATURE_HOSTNAME) {
		perf->code->is_this_host = bytes_are(text, here.nodename);
		draft_machine(perf->draft, text, none, none);
	} else if (feature == FEATURE_OSRELEASE) {
		perf->code->is_this_release = bytes_are(text, here.release);
		draft_machine(perf->draft, none, text, none);
	} else {
		draft_machine(perf->draft, none, none, text);
	}
}

void perf_read_feature(struct perf *perf, uint64_t feature, struct bytes content)
{
	uint64_t calendar;

	switch (feature) {
	case FEATURE_TRACING_DATA:
		perf_read_tracing_data(perf, content);
		break;
	case FEATURE_BUILD_ID:
		if (is_within_limit(perf, content))
			read_build_ids(perf, content);
		break;
	case FEATURE_HOSTNAME:
	case FEATURE_OSRELEASE:
	case FEATURE_ARCH:
		read_uname(perf, feature, padded_text(&content));
		break;
	case FEATURE_NRCPUS:
		/* Those that there are, and then those that are online. */
		bytes_u32(&content);
		draft_count_cpus(perf->draft, bytes_u32(&content));
		break;
	case FEATURE_EVENT_DESC:
		if (is_within_limit(perf, content))
			read_event_names(perf, content);
		break;
	case FEATURE_DIR_FORMAT:
		draft_fail(perf->draft, "its samples are in other files; record without --threads");
		break;
	case FEATURE_CLOCK_DATA:
		/* After a version and the clock's number. */
		bytes_u64(&content);
		calendar = bytes_u64(&content);
		perf->draft->realtime_offset = calendar - bytes_u64(&content);
		break;
	default:
		break;
	}
}
