// SPDX-License-Identifier: GPL-2.0-only
#include "import/layouts.h"

#include <ctype.h>
#include <event-parse.h>

/* Every tracepoint starts with a 16-bit type, two bytes of flags and the running thread. */
#define FLAGS_OFFSET 2
#define TID_OFFSET 4
#define COMMON_BYTES 8
#define TYPES 65536
/* Many times the longest, which is sched_switch's. */
#define MAX_FORMAT_BYTES 8192

struct place {
	uint32_t offset, size;
	enum {
		PLACE_NONE,
		PLACE_NUMBER,
		PLACE_ARRAY,	/* of characters; to the event's end if it has no size */
		PLACE_DYNAMIC,	/* the text's size and offset */
		PLACE_RELATIVE, /* the same, with the offset counted from this field's end */
	} form;
};

struct layout {
	enum tracepoint_id id;
	struct place numbers[HIT_NUMBERS], texts[HIT_TEXTS];
};

void layouts_release(struct layouts *layouts)
{
	free(layouts->by_type);
	free(layouts->used);
	free(layouts->kallsyms_text);
	kallsyms_release(&layouts->symbols);
	pairs_release(&layouts->pointers);
}

static struct place place_of(struct tep_event *event, const char *name)
{
	const struct tep_format_field *field = name ? tep_find_field(event, name) : NULL;
	struct place place = { 0 };

	if (!field)
		return place;
	place = (struct place){ field->offset, field->size, PLACE_NUMBER };
	if (field->flags & TEP_FIELD_IS_DYNAMIC)
		place.form = field->flags & TEP_FIELD_IS_RELATIVE ? PLACE_RELATIVE : PLACE_DYNAMIC;
	else if ((field->flags & TEP_FIELD_IS_ARRAY) || !field->size)
		place.form = PLACE_ARRAY;
	return place;
}

static void add_layout(struct layouts *layouts, const struct tracepoint *tracepoint,
		       struct tep_event *event)
{
	struct layout *layout = APPEND(layouts->used, layouts->used_count);

	layout->id = tracepoint - tracepoints;
	for (int i = 0; i < HIT_NUMBERS; i++)
		layout->numbers[i] = place_of(event, tracepoint->numbers[i]);
	for (int i = 0; i < HIT_TEXTS; i++)
		layout->texts[i] = place_of(event, tracepoint->texts[i]);
	layouts->by_type = layouts->by_type ?: xcalloc(TYPES, 1);
	layouts->by_type[(uint16_t)event->id] = layouts->used_count;
	layouts->draft->is_x86 |= tracepoint->kind == EVENT_VECTOR;
}

/* libtraceevent crashes on some other bytes. */
static bool is_plain_text(struct bytes text)
{
	for (const char *at = text.at; at < text.end; at++)
		if (!isascii(*at) || !(isprint(*at) || isspace(*at)))
			return false;
	return true;
}

void layouts_add_format(struct layouts *layouts, struct bytes format)
{
	struct bytes rest = format;
	const struct tracepoint *tracepoint =
		bytes_skip(&rest, "name: ") ? tracepoint_named(bytes_before(rest, '\n')) : NULL;
	struct tep_event *event = NULL;
	AUTO_FREE char *fields = NULL;
	struct tep_handle *parser;

	layouts->has_formats = true;
	if (!tracepoint || !bytes_skip_past(&rest, "print fmt:") ||
	    rest.at - format.at > MAX_FORMAT_BYTES || layouts->used_count == UINT8_MAX)
		return;
	if (!is_plain_text((struct bytes){ format.at, rest.at })) {
		draft_fail(layouts->draft, "the format of %s is damaged", tracepoint->name);
		return;
	}
	/* How it is printed takes the longest to parse, and is not needed. */
	fields = xasprintf("%.*s \"\"\n", (int)(rest.at - format.at), format.at);
	tep_set_loglevel(TEP_LOG_NONE);
	parser = tep_alloc();
	if (parser)
		tep_parse_format(parser, &event, fields, strlen(fields), "");
	if (event)
		add_layout(layouts, tracepoint, event);
	tep_free(parser);
}

/* In lines such as: 0xffffffff82a1b3c4 : "machine_suspend" */
void layouts_add_strings(struct layouts *layouts, struct bytes strings)
{
	while (bytes_skip_past(&strings, "0x")) {
		struct bytes line = bytes_before(strings, '\n');
		uint64_t address = bytes_hexadecimal(&line);

		if (bytes_skip(&line, " : \""))
			*pairs_value(&layouts->pointers, address, 0) =
				texts_intern(&layouts->draft->texts, bytes_before(line, '"'));
		strings.at = line.end;
	}
}

void layouts_add_kallsyms(struct layouts *layouts, struct bytes kallsyms)
{
	free(layouts->kallsyms_text);
	layouts->kallsyms_text =
		bytes_size(kallsyms) ? strndup(kallsyms.at, bytes_size(kallsyms)) : NULL;
}

static void read_symbols(struct layouts *layouts)
{
	char *text = layouts->kallsyms_text;

	layouts->has_read_symbols = true;
	if (text && *text) {
		AUTO_FCLOSE FILE *file = fmemopen(text, strlen(text), "r");

		kallsyms_read(&layouts->symbols, file);
	} else if (layouts->is_this_kernel) {
		kallsyms_load(&layouts->symbols);
		layouts->relocation = kallsyms_address(&layouts->symbols, layouts->anchor) -
				      layouts->anchor_address;
	}
}

const char *layouts_function(struct layouts *layouts, uint64_t address, uint64_t *offset)
{
	const char *name;

	if (!layouts->has_read_symbols)
		read_symbols(layouts);
	name = kallsyms_name(&layouts->symbols, address + layouts->relocation, offset);
	/* Modules do not move along with the kernel. */
	if (name && (!layouts->relocation || !strchr(name, '[')))
		return name;
	*offset = 0;
	return NULL;
}

static struct bytes text_behind(struct layouts *layouts, uint64_t address)
{
	uint32_t *id = pairs_value(&layouts->pointers, address, 0);
	const char *name;
	uint64_t offset;

	if (!*id) {
		name = layouts_function(layouts, address, &offset);
		/* A pointer to Thumb code is odd. */
		*id = texts_intern(&layouts->draft->texts,
				   bytes_of(name && offset <= 1 ? name : ""));
	}
	return bytes_of(texts_get(&layouts->draft->texts, *id));
}

static inline uint64_t number_at(const struct layouts *layouts, struct bytes raw, uint32_t offset,
				 uint32_t size)
{
	bytes_take(&raw, offset);
	if (size == sizeof(uint32_t))
		return layouts->is_big_endian ? be32toh(bytes_u32(&raw)) : le32toh(bytes_u32(&raw));
	if (size == sizeof(uint64_t))
		return layouts->is_big_endian ? be64toh(bytes_u64(&raw)) : le64toh(bytes_u64(&raw));
	return size == 1 && bytes_size(raw) ? (uint8_t)*raw.at : 0;
}

static struct bytes text_at(struct layouts *layouts, struct bytes raw, struct place place)
{
	uint64_t value =
		place.form == PLACE_ARRAY ? 0 : number_at(layouts, raw, place.offset, place.size);

	if (place.form == PLACE_NUMBER)
		return text_behind(layouts, value);
	if (place.form != PLACE_ARRAY) {
		place.offset = (value & 0xffff) +
			       (place.form == PLACE_RELATIVE ? place.offset + place.size : 0);
		place.size = value >> 16;
	}
	bytes_take(&raw, place.offset);
	return bytes_before(place.size ? bytes_take(&raw, place.size) : raw, '\0');
}

bool layouts_decode(struct layouts *layouts, struct bytes raw, struct hit *hit)
{
	const uint8_t *common = (const uint8_t *)raw.at;
	const struct layout *layout;
	unsigned int place;

	if (bytes_size(raw) < COMMON_BYTES || !layouts->by_type)
		return false;
	place = layouts->by_type[common[layouts->is_big_endian] | common[!layouts->is_big_endian]
									  << 8];
	if (!place)
		return false;
	layout = &layouts->used[place - 1];
	hit->id = layout->id;
	hit->context = context_of_flags(common[FLAGS_OFFSET]);
	hit->tid = number_at(layouts, raw, TID_OFFSET, sizeof(uint32_t));
	for (int i = 0; i < HIT_NUMBERS; i++)
		hit->number[i] = layout->numbers[i].form
					 ? number_at(layouts, raw, layout->numbers[i].offset,
						     layout->numbers[i].size)
					 : 0;
	for (int i = 0; i < HIT_TEXTS; i++)
		hit->text[i] = layout->texts[i].form ? text_at(layouts, raw, layout->texts[i])
						     : (struct bytes){ 0 };
	return true;
}
