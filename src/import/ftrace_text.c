// SPDX-License-Identifier: GPL-2.0-only
/* ftrace as text: from tracefs, trace-cmd report and atrace, and inside systrace's web page. */
#include "import/ftrace_line.h"
#include "import/pattern.h"

#include <inttypes.h>

#define MAX_LINE_BYTES (1U << 20)
#define LONGEST_EVENT_NAME 31

struct text_reader {
	struct draft *draft;
	uint64_t line_number, events, announced;
	bool is_page;
	enum {
		OUTSIDE, /* of a page's blocks of data */
		BEFORE_EVENTS,
		AMONG_EVENTS
	} place;
	/* Lines that are left out, and the first of them. */
	uint64_t strange, first_strange;
	/* Each is a tracepoint's id plus 1: those whose names are of one length, in a list. */
	uint8_t by_length[LONGEST_EVENT_NAME + 1], next_of_length[TRACEPOINT_COUNT];
	struct pattern patterns[TRACEPOINT_COUNT][MAX_PATTERNS];
};

static bool is_page(struct bytes head)
{
	static const char *const starts[] = { "<!doctype html", "<html" };

	bytes_skip(&head, "\xef\xbb\xbf");
	while (head.at < head.end && (*head.at == '\n' || *head.at == '\r' || *head.at == ' '))
		head.at++;
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (bytes_size(head) >= strlen(starts[i]) &&
		    !strncasecmp(head.at, starts[i], strlen(starts[i])))
			return true;
	return false;
}

static bool recognises(struct bytes head)
{
	struct line line;
	struct hit hit;

	if (is_page(head))
		return true;
	do {
		struct bytes text = bytes_before(head, '\n');

		if (bytes_start_with(text, "# tracer:") || bytes_start_with(text, "TRACE:") ||
		    line_read(text, &line, &hit))
			return true;
	} while (bytes_skip_past(&head, "\n"));
	return false;
}

static bool find_tracepoint(const struct text_reader *reader, struct bytes name, struct hit *hit)
{
	size_t size = bytes_size(name);

	for (int next = size <= LONGEST_EVENT_NAME ? reader->by_length[size] : 0; next;
	     next = reader->next_of_length[hit->id]) {
		hit->id = next - 1;
		if (same_bytes(name.at, tracepoints[hit->id].name, size))
			return true;
	}
	return false;
}

static bool read_fields(struct text_reader *reader, struct bytes fields, struct hit *hit)
{
	const char *const *texts = tracepoints[hit->id].patterns;
	const struct pattern *patterns = reader->patterns[hit->id];

	for (int i = 0; i < MAX_PATTERNS && texts[i]; i++)
		if (pattern_match(&patterns[i], fields, hit))
			return true;
	return !texts[0];
}

/* The first column has the name that the thread had when the trace was read, or none. */
static void note_thread(struct draft *draft, const struct line *line, uint32_t tid)
{
	struct draft_thread *thread = draft_thread(draft, tid);
	struct bytes name = line->comm;

	if (!thread->pid && line->tgid < MAX_TID)
		thread->pid = line->tgid;
	if (thread->name)
		return;
	/* Names are padded, so more than that is an instance's name before it. */
	if (bytes_size(name) > COMM_LENGTH + 1)
		bytes_skip_past(&name, ": ");
	while (bytes_skip(&name, " "))
		continue;
	if (!bytes_start_with(name, "<") || name.end[-1] != '>')
		thread->name = texts_intern(&draft->texts, name);
}

static void leave_out(struct text_reader *reader)
{
	if (!reader->strange++)
		reader->first_strange = reader->line_number;
}

/* Whether only empty lines follow, as far as is held. */
static bool is_last(struct input *input)
{
	struct bytes rest = input->held;

	while (bytes_skip(&rest, "\n") || bytes_skip(&rest, "\r"))
		continue;
	return rest.at == rest.end && input->next == input->size;
}

static void take_broken_event(struct text_reader *reader, const struct hit *hit)
{
	struct draft *draft = reader->draft;

	if (is_last(&draft->input)) {
		draft_cut_off(draft, "in line", reader->line_number);
	} else if (hit->id == TRACEPOINT_IDLE || hit->id == TRACEPOINT_FREQUENCY) {
		draft_fail(draft, "%s is not followed by state=NUMBER cpu_id=NUMBER",
			   tracepoints[hit->id].name);
	} else {
		/* A thread's name can hold a line break, so this need not be damage. */
		leave_out(reader);
		if (hit->id == TRACEPOINT_SWITCH)
			draft_lost(draft, hit->cpu, 0);
	}
}

static void take_event_line(struct text_reader *reader, const struct line *line, struct hit *hit,
			    bool has_end)
{
	struct draft *draft = reader->draft;

	reader->place = AMONG_EVENTS;
	reader->events++;
	if (line->in_ticks)
		draft_fail(draft, "the time is in ticks of unknown length; record with the "
				  "trace_clock local, mono or boot");
	if (!hit_seen(draft, hit))
		return;
	if (hit->tid && hit->tid < MAX_TID)
		note_thread(draft, line, hit->tid);
	if (!find_tracepoint(reader, line->event, hit)) {
		if (!has_end && !bytes_size(line->fields))
			draft_cut_off(draft, "in line", reader->line_number);
		return;
	}
	if (has_end && hit_is_needless(draft, hit))
		return;
	/* Clearing the whole hit for every line would take a string instruction. */
	hit->rank = RANK_FIRST;
	memset(hit->number, 0, sizeof(hit->number));
	memset(hit->text, 0, sizeof(hit->text));
	/* A cut in the last number leaves another number. */
	if (read_fields(reader, line->fields, hit) &&
	    (has_end || hit->id != TRACEPOINT_IDLE || hit->number[1] == hit->cpu))
		hit_add(draft, hit);
	else
		take_broken_event(reader, hit);
}

/* "CPU:1 [LOST 5 EVENTS]" from the kernel, or "CPU:1 [5 EVENTS DROPPED]"; either may lack the 5. */
static bool take_loss(struct draft *draft, struct bytes text)
{
	uint64_t cpu, count;

	if (!bytes_skip_past(&text, "CPU:"))
		return false;
	bytes_skip(&text, " ");
	if (!bytes_decimal(&text, &cpu) || !bytes_skip(&text, " ["))
		return false;
	bytes_skip(&text, "LOST ");
	bytes_decimal(&text, &count);
	if (!bytes_skip_past(&text, "EVENTS"))
		return false;
	draft_lost(draft, cpu, count ?: 1);
	return true;
}

static void take_header(struct text_reader *reader, struct bytes text)
{
	uint64_t kept, written, cpus;

	if (bytes_skip_past(&text, "entries-in-buffer/entries-written: ") &&
	    bytes_decimal(&text, &kept) && bytes_skip(&text, "/") &&
	    bytes_decimal(&text, &written)) {
		reader->announced += kept;
		reader->draft->lost += written - MIN(kept, written);
	}
	if ((bytes_skip_past(&text, "#P:") || bytes_skip(&text, "cpus=")) &&
	    bytes_decimal(&text, &cpus))
		draft_count_cpus(reader->draft, cpus);
}

static void take_other_line(struct text_reader *reader, struct bytes text, bool has_end)
{
	struct bytes rest = text;

	while (bytes_skip(&rest, " ") || bytes_skip(&rest, "\t"))
		continue;
	if (reader->is_page && bytes_skip_past(&rest, "</script>"))
		reader->place = OUTSIDE;
	else if (take_loss(reader->draft, text))
		return;
	else if (bytes_start_with(rest, "#") || reader->place == BEFORE_EVENTS)
		take_header(reader, text);
	else if (!has_end && !reader->is_page)
		draft_cut_off(reader->draft, "in line", reader->line_number);
	/* "=>" begins a frame of a stack trace. */
	else if (rest.at < rest.end && !bytes_start_with(rest, "=>"))
		leave_out(reader);
}

static void take_line(struct text_reader *reader, struct bytes text, bool has_end)
{
	struct line line;
	struct hit hit;

	reader->line_number++;
	while (text.end > text.at && text.end[-1] == '\r')
		text.end--;
	if (reader->place == OUTSIDE) {
		if (bytes_skip_past(&text, "<script class=\"trace-data\""))
			reader->place = BEFORE_EVENTS;
	} else if (text.at < text.end && *text.at != '#' && line_read(text, &line, &hit)) {
		take_event_line(reader, &line, &hit, has_end);
	} else {
		take_other_line(reader, text, has_end);
	}
}

/* Takes the whole lines that are held. */
static void take_lines(struct text_reader *reader)
{
	struct draft *draft = reader->draft;
	struct bytes *held = &draft->input.held;
	const char *text_end = bytes_before(*held, '\0').end, *end;

	while (!draft->error && (end = memchr(held->at, '\n', text_end - held->at))) {
		struct bytes text = { held->at, end };

		held->at = end + 1;
		take_line(reader, text, true);
	}
	if (draft->error)
		return;
	if (text_end < held->end) {
		reader->line_number++;
		draft_fail(draft, "this is no text: the file is damaged");
	} else if (bytes_size(*held) > MAX_LINE_BYTES && reader->is_page &&
		   reader->place != AMONG_EVENTS) {
		/* The viewer's code, or a block of JSON. Its closing tag may be in the last bytes.
		 */
		held->at = held->end - strlen("</script>");
	} else if (bytes_size(*held) > MAX_LINE_BYTES) {
		reader->line_number++;
		draft_fail(draft, "it is over the limit of %u bytes", MAX_LINE_BYTES);
	}
}

static void take_last_line(struct text_reader *reader, struct bytes text)
{
	take_line(reader, text, false);
	if (reader->line_number == 1 && bytes_size(bytes_before(text, '\r')) + 2 < bytes_size(text))
		draft_fail(reader->draft,
			   "lines end in carriage returns alone; mac2unix mends that");
}

static void prepare(struct text_reader *reader)
{
	for (int id = TRACEPOINT_COUNT; id--;) {
		size_t length = strlen(tracepoints[id].name);

		reader->next_of_length[id] = reader->by_length[length];
		reader->by_length[length] = id + 1;
		for (int i = 0; i < MAX_PATTERNS && tracepoints[id].patterns[i]; i++)
			pattern_compile(&reader->patterns[id][i], tracepoints[id].patterns[i]);
	}
}

static void conclude(const struct text_reader *reader)
{
	struct draft *draft = reader->draft;

	if (reader->is_page && reader->place == AMONG_EVENTS)
		draft_cut_off(draft, "inside its trace data, at line", reader->line_number);
	if (reader->is_page && !reader->events)
		draft_note(draft, "The page has no block of systrace's text.");
	if (reader->strange)
		draft_note(draft,
			   "%" PRIu64 " line%s could not be read as an event; the first is line "
			   "%" PRIu64 ".",
			   reader->strange, reader->strange > 1 ? "s" : "", reader->first_strange);
	if (reader->announced > reader->events)
		draft_note(draft,
			   "The file's header announces %" PRIu64 " events, and it has %" PRIu64
			   ": it is an excerpt, or was filtered.",
			   reader->announced, reader->events);
}

static void read_text(struct draft *draft)
{
	AUTO_FREE struct text_reader *reader = xcalloc(1, sizeof(*reader));
	struct input *input = &draft->input;

	reader->draft = draft;
	reader->is_page = is_page(input->held);
	reader->place = reader->is_page ? OUTSIDE : BEFORE_EVENTS;
	prepare(reader);
	do
		take_lines(reader);
	while (!draft->error && input_refill(input, bytes_size(input->held) + 1));
	if (!draft->error && bytes_size(input->held))
		take_last_line(reader, bytes_take(&input->held, bytes_size(input->held)));
	draft_locate(draft, "line", reader->line_number);
	conclude(reader);
}

const struct format ftrace_text_format = { "ftrace text", recognises, read_text };
