// SPDX-License-Identifier: GPL-2.0-only
/* trace-cmd's trace.dat, versions 6 and 7, through libtracecmd. */
#include "import/layouts.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <trace-cmd.h>

#define MAGIC "\x17\x08\x44tracing"
#define EXPORTED __attribute__((visibility("default")))
/* More than a compressed chunk has. */
#define PROBED_PAGES 32

/* Only some versions of the library export these. */
const char *tracecmd_get_trace_clock(struct tracecmd_input *handle) __attribute__((weak));
const char *tracecmd_get_uname(struct tracecmd_input *handle) __attribute__((weak));

struct dat {
	struct draft *draft;
	struct layouts layouts;
	struct tracecmd_input *top;
	uint32_t page_size;
	/* For each tracepoint, the buffer that has it, plus 1: another with it would count twice.
	 */
	int owners[TRACEPOINT_COUNT];
};

/*
 * The library hands libtraceevent the thousands of formats and the whole of kallsyms as it opens a
 * file, which takes many times longer than reading a megabyte of events. It finds these three
 * functions here first, and so only what is used gets parsed.
 */
static struct layouts *opening;

EXPORTED enum tep_errno tep_parse_event(__attribute__((unused)) struct tep_handle *tep,
					const char *format, unsigned long size,
					__attribute__((unused)) const char *system)
{
	layouts_add_format(opening, (struct bytes){ format, format + size });
	return 0;
}

EXPORTED int tep_parse_kallsyms(__attribute__((unused)) struct tep_handle *tep, const char *text)
{
	layouts_add_kallsyms(opening, bytes_of(text));
	return 0;
}

EXPORTED int tep_parse_printk_formats(__attribute__((unused)) struct tep_handle *tep,
				      const char *text)
{
	layouts_add_strings(opening, bytes_of(text));
	return 0;
}

static bool recognises(struct bytes head)
{
	return bytes_start_with(head, MAGIC);
}

static void take_record(struct dat *dat, const struct tep_record *record, int buffer)
{
	struct hit hit = { .time = record->ts, .cpu = record->cpu };
	const char *data = record->data;

	/* The count is -1 if the page had no room for it. */
	if (record->missed_events)
		draft_lost(dat->draft, hit.cpu, MAX(record->missed_events, 1));
	if (!hit_seen(dat->draft, &hit) ||
	    !layouts_decode(&dat->layouts, (struct bytes){ data, data + MAX(record->size, 0) },
			    &hit))
		return;
	dat->owners[hit.id] = dat->owners[hit.id] ?: buffer + 1;
	if (dat->owners[hit.id] == buffer + 1)
		hit_add(dat->draft, &hit);
}

/* The library ends a CPU's events at a page that it cannot read, as if they were all. */
static bool has_more(struct tracecmd_input *handle, int cpu, uint64_t offset, uint64_t page)
{
	for (int i = 1; page && i <= PROBED_PAGES; i++) {
		int owner = -1;
		struct tep_record *record =
			tracecmd_read_at(handle, offset - offset % page + i * page, &owner);

		tracecmd_free_record(record);
		if (record)
			return owner == cpu;
	}
	return false;
}

/* One CPU after the other, as the sorter merges them more quickly than the library does. */
static void read_buffer(struct dat *dat, struct tracecmd_input *handle, int buffer)
{
	struct draft *draft = dat->draft;
	const char *clock = tracecmd_get_trace_clock ? tracecmd_get_trace_clock(handle) : NULL;
	int cpus = tep_get_cpus(tracecmd_get_tep(handle));

	draft_count_cpus(draft, cpus);
	for (int cpu = 0; cpu < cpus && !draft->error; cpu++) {
		struct tep_record *record = tracecmd_read_cpu_first(handle, cpu);
		uint64_t count = 0, offset = 0;

		if (record && list_has("counter,uptime,x86-tsc,ppc-tb", clock ?: ""))
			draft_fail(draft,
				   "its clock, %s, counts ticks of unknown length; record "
				   "with -C local, mono or boot",
				   clock);
		for (; record; record = draft->error ? NULL : tracecmd_read_data(handle, cpu)) {
			take_record(dat, record, buffer);
			offset = record->offset;
			count++;
			tracecmd_free_record(record);
		}
		if (count && !draft->error && has_more(handle, cpu, offset, dat->page_size))
			draft_fail(draft, "the page after it is damaged");
		if (draft->error && count) {
			draft_locate(draft, "event", count);
			draft_locate(draft, "CPU", cpu);
		}
	}
}

/* "Linux HOST RELEASE MACHINE" */
static void read_uname(struct dat *dat)
{
	const char *text = tracecmd_get_uname ? tracecmd_get_uname(dat->top) : NULL;
	struct bytes rest = bytes_of(text ?: ""), words[3] = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(words) && bytes_skip_past(&rest, " "); i++)
		words[i] = bytes_before(rest, ' ');
	draft_machine(dat->draft, words[0], words[1], words[2]);
}

static void read_buffers(struct dat *dat)
{
	dat->layouts.is_big_endian = tep_is_file_bigendian(tracecmd_get_tep(dat->top));
	read_uname(dat);
	read_buffer(dat, dat->top, 0);
	for (int i = 0; i < tracecmd_buffer_instances(dat->top) && !dat->draft->error; i++) {
		struct tracecmd_input *instance = tracecmd_buffer_instance_handle(dat->top, i);

		if (instance)
			read_buffer(dat, instance, i + 1);
		else
			draft_fail(dat->draft, "its instance %s is cut off or damaged",
				   tracecmd_buffer_instance_name(dat->top, i));
		tracecmd_close(instance);
	}
}

/* The library keeps this to itself. It follows the version, the byte order and a long's size. */
static uint32_t page_size_in(struct bytes head)
{
	bool is_big_endian;

	bytes_string(&head);
	is_big_endian = bytes_start_with(bytes_take(&head, 2), "\1");
	return is_big_endian ? be32toh(bytes_u32(&head)) : le32toh(bytes_u32(&head));
}

/* If it cannot, the library prints why. Closing the handle would then crash it. */
static bool find_events(struct dat *dat)
{
	AUTO_CLOSE int out = dup(STDOUT_FILENO), said = memfd_create("said", MFD_CLOEXEC);
	char text[256] = "";
	int status;

	fflush(stdout);
	dup2(said, STDOUT_FILENO);
	status = tracecmd_init_data(dat->top);
	fflush(stdout);
	dup2(out, STDOUT_FILENO);
	if (status > 0)
		return draft_fail(dat->draft, "it holds a latency tracer's text: import what "
					      "trace-cmd report prints");
	(void)!pread(said, text, sizeof(text) - 1, 0);
	return !status || draft_fail(dat->draft,
				     "the events are cut off at byte %" PRIu64 ", or damaged. %.*s",
				     dat->draft->input.size, (int)strcspn(text, "\n"), text);
}

static void read_dat(struct draft *draft)
{
	struct dat dat = { .draft = draft,
			   .layouts.draft = draft,
			   .page_size = page_size_in(draft->input.held) };
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", draft->input.fd);

	tracecmd_set_loglevel(TEP_LOG_NONE);
	opening = &dat.layouts;
	dat.top = tracecmd_open_head(path, TRACECMD_FL_LOAD_NO_PLUGINS);
	if (!dat.top) {
		draft_fail(draft,
			   "the headers are cut off at byte %" PRIu64
			   ", damaged, or of a version or "
			   "compression that libtracecmd does not know",
			   draft->input.size);
	} else if (find_events(&dat)) {
		read_buffers(&dat);
		tracecmd_close(dat.top);
	}
	opening = NULL;
	layouts_release(&dat.layouts);
}

const struct format trace_dat_format = { "trace.dat", recognises, read_dat };
