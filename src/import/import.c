// SPDX-License-Identifier: GPL-2.0-only
#include "import/perf_code.h"
#include "import/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#define HEAD_BYTES 65536
#define GZIP_MAGIC "\x1f\x8b"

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

static char *copy_content(gzFile from, int to)
{
	char block[HEAD_BYTES];
	int length, status;
	const char *reason;

	for (bool is_first = true; (length = gzread(from, block, sizeof(block))) > 0;
	     is_first = false) {
		if (scratch_write(to, block, length))
			return scratch_trouble();
		/* What is no trace may never end. */
		if (is_first && !format_of((struct bytes){ block, block + length }))
			break;
	}
	reason = gzerror(from, &status);
	if (status == Z_OK)
		return NULL;
	/* zlib puts the descriptor's number before its reason. */
	return xasprintf("cannot read it past byte %lld: %s", (long long)gzoffset(from),
			 strstr(reason, ": ") ? strstr(reason, ": ") + 2 : reason);
}

static char *unpack(int *fd)
{
	char magic[sizeof(GZIP_MAGIC)] = "", *error;
	struct stat status;
	gzFile from;
	int copy;

	if (fstat(*fd, &status) || S_ISDIR(status.st_mode))
		return xstrdup("it is a folder, and not a file");
	if (S_ISREG(status.st_mode) && status.st_size && pread(*fd, magic, 2, 0) >= 0 &&
	    strcmp(magic, GZIP_MAGIC) != 0)
		return NULL;
	if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode))
		return xstrdup("it is a terminal or a device, and neither a file nor a pipe");
	copy = scratch_open();
	from = copy < 0 ? NULL : gzdopen(*fd, "r");
	if (!from) {
		error = scratch_trouble();
		close_descriptor(&copy);
		return error;
	}
	gzbuffer(from, HEAD_BYTES / 2);
	error = copy_content(from, copy);
	gzclose(from);
	*fd = copy;
	return error;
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
