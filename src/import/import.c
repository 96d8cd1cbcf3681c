// SPDX-License-Identifier: GPL-2.0-only
#include "import/perf_code.h"
#include "import/replay.h"
#include "import/unpack.h"

#define HEAD_BYTES 65536

/* Those with a signature come first. */
static const struct format *const formats[] = { &trace_dat_format, &perf_data_format,
						&perfetto_format, &ftrace_text_format };

static const struct format *format_of(struct bytes head)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i]->recognises(head))
			return formats[i];
	return NULL;
}

static bool is_trace(struct bytes head)
{
	return format_of(head);
}

static char *unpack(int *fd)
{
	return unpack_file(fd, is_trace);
}

static const struct format *format_in(struct input *input)
{
	input_need(input, HEAD_BYTES);
	return format_of(input->held);
}

static bool recognises(int fd)
{
	struct input input;
	bool known;

	input_init(&input, fd);
	known = format_in(&input);
	input_release(&input);
	return known;
}

static bool has_measurements(const struct draft *draft)
{
	return draft->kinds &
	       (KIND_BIT(EVENT_IDLE) | KIND_BIT(EVENT_SWITCH) | KIND_BIT(EVENT_FREQUENCY) |
		KIND_BIT(EVENT_READING) | KIND_BIT(EVENT_SAMPLE));
}

/* The notes of a file that gives nothing are the likely reasons. */
static char *why_empty(const struct draft *draft, const struct format *format)
{
	char *message = xasprintf("this %s file has no cpu_idle, cpu_frequency or sched_switch "
				  "events, no samples of code and no power readings.",
				  format->name);

	for (size_t i = 0; i < draft->record_count; i++)
		if (draft->records[i].kind == PP_RECORD_NOTE)
			append_text(&message, " ", draft->records[i].name);
		else if (streq(draft->records[i].name, "cut_off"))
			append_text(&message, " It is cut off ", draft->records[i].subject);
	return message;
}

static char *convert(struct draft *draft, struct record_sink *sink)
{
	const struct format *format = format_in(&draft->input);

	if (!format)
		return xstrdup("it is no trace");
	if (draft->options->sample_event && format != &perf_data_format)
		return xasprintf("-sample-event is for perf.data, and this is %s", format->name);
	format->read(draft);
	if (draft->input.error)
		return xasprintf("cannot read it past byte %llu: %s",
				 (unsigned long long)draft->input.next,
				 strerror(draft->input.error));
	if (draft->error)
		return xasprintf("%s, %s", format->name, draft->error);
	if (!has_measurements(draft))
		return why_empty(draft, format);
	if (!draft->sorter.error)
		replay_run(draft, format->name, sink);
	return xstrdup(draft->sorter.error);
}

static char *import(int fd, const struct import_options *options, struct record_sink *sink)
{
	struct draft draft;
	char *error;

	draft_init(&draft, fd, options);
	error = convert(&draft, sink);
	perf_code_free(draft.code);
	draft_release(&draft);
	return error;
}

__attribute__((visibility("default")))
const struct importer powerprof_importer = { unpack, recognises, import };
