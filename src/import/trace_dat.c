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
#define DROPPED_BYTES (1U << 20)
#define RESIDENT_BYTES (32U << 20)

/* Only some versions of the library export these. */
const char *tracecmd_get_trace_clock(struct tracecmd_input *handle) __attribute__((weak));
const char *tracecmd_get_uname(struct tracecmd_input *handle) __attribute__((weak));

struct dat {
	struct draft *draft;
	struct layouts layouts;
	const char *path;
	struct tracecmd_input *top, *handle; /* the file, and the buffer that is being read */
	uint64_t resident;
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
					const char *buf, unsigned long size,
					__attribute__((unused)) const char *sys)
{
	if (opening)
		layouts_add_format(opening, (struct bytes){ buf, buf + size });
	return 0;
}

EXPORTED int tep_parse_kallsyms(__attribute__((unused)) struct tep_handle *tep,
				const char *kallsyms)
{
	if (opening)
		layouts_add_kallsyms(opening, bytes_of(kallsyms));
	return 0;
}

EXPORTED int tep_parse_printk_formats(__attribute__((unused)) struct tep_handle *tep,
				      const char *buf)
{
	if (opening)
		layouts_add_strings(opening, bytes_of(buf));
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

static void close_buffer(struct dat *dat)
{
	if (dat->handle != dat->top)
		tracecmd_close(dat->handle);
	dat->handle = NULL;
}

/* Buffer 0 is the top one, and the others are instances. */
static bool open_buffer(struct dat *dat, int buffer)
{
	dat->handle = buffer && dat->top ? tracecmd_buffer_instance_handle(dat->top, buffer - 1)
					 : dat->top;
	return dat->handle || draft_fail(dat->draft, "buffer %d is cut off or damaged", buffer);
}

/*
 * The library keeps in memory every page that it has unpacked, and searches them all for
 * the next. So the file is opened anew now and then, at the record that was read last.
 */
static bool reopen(struct dat *dat, int buffer, uint64_t offset)
{
	struct tep_record *last;
	int cpu;

	dat->resident = 0;
	close_buffer(dat);
	tracecmd_close(dat->top);
	dat->top = tracecmd_open(dat->path, TRACECMD_FL_LOAD_NO_PLUGINS);
	last = open_buffer(dat, buffer) ? tracecmd_read_at(dat->handle, offset, &cpu) : NULL;
	if (!last || last->offset != offset)
		draft_fail(dat->draft, "it cannot be found again");
	tracecmd_free_record(last);
	return !dat->draft->error;
}

/* The library maps all of a CPU's pages. "kept" is the first record that is still resident. */
static void drop_pages(struct dat *dat, struct tep_record *kept, const struct tep_record *record)
{
	uintptr_t from = (uintptr_t)kept->data, to = (uintptr_t)record->data, page;

	if (record->offset - kept->offset < DROPPED_BYTES)
		return;
	page = sysconf(_SC_PAGESIZE);
	/* Otherwise they are not one mapping, but pieces of a compressed file. */
	if (to - from == record->offset - kept->offset)
		madvise((void *)roundup(from, page), to - to % page - roundup(from, page),
			MADV_DONTNEED);
	else
		dat->resident += record->offset - kept->offset;
	*kept = *record;
}

static void read_cpu(struct dat *dat, int buffer, int cpu)
{
	const char *clock = tracecmd_get_trace_clock ? tracecmd_get_trace_clock(dat->handle) : NULL;
	struct tep_record *record = tracecmd_read_cpu_first(dat->handle, cpu);
	struct draft *draft = dat->draft;
	struct tep_record kept = record ? *record : (struct tep_record){ 0 };
	uint64_t count = 0, offset = 0, last_elsewhere = draft->cpus[cpu].last;

	/* A loss begins at the last event of this buffer, and those of others may be later. */
	draft->cpus[cpu].last = 0;
	if (record && list_has("counter,uptime,x86-tsc,ppc-tb", clock ?: ""))
		draft_fail(draft,
			   "its clock, %s, counts ticks of unknown length; record with -C local, "
			   "mono or boot",
			   clock);
	for (; record; record = tracecmd_read_data(dat->handle, cpu)) {
		take_record(dat, record, buffer);
		drop_pages(dat, &kept, record);
		offset = record->offset;
		count++;
		tracecmd_free_record(record);
		if (draft->error ||
		    (dat->resident > RESIDENT_BYTES && !reopen(dat, buffer, offset)))
			break;
	}
	draft->cpus[cpu].last = MAX(draft->cpus[cpu].last, last_elsewhere);
	if (count && !draft->error && has_more(dat->handle, cpu, offset, dat->page_size))
		draft_fail(draft, "the page after it is damaged");
	draft_locate(draft, "event", count);
	draft_locate(draft, "CPU", cpu);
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

/* One CPU after the other, as the sorter merges them more quickly than the library does. */
static void read_buffers(struct dat *dat)
{
	int cpus = tep_get_cpus(tracecmd_get_tep(dat->top));
	int instances = tracecmd_buffer_instances(dat->top);

	dat->layouts.is_big_endian = tep_is_file_bigendian(tracecmd_get_tep(dat->top));
	read_uname(dat);
	draft_count_cpus(dat->draft, cpus);
	for (int i = 0; i <= instances && !dat->draft->error && open_buffer(dat, i); i++) {
		for (int cpu = 0; cpu < cpus && !dat->draft->error; cpu++)
			read_cpu(dat, i, cpu);
		close_buffer(dat);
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

/* If it cannot, the library prints why. */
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
	/* tracecmd_close() would crash on the lists of the CPUs that were never set up. */
	if (status < 0)
		dat->top = NULL;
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
	dat.path = path;
	opening = &dat.layouts;
	dat.top = tracecmd_open_head(path, TRACECMD_FL_LOAD_NO_PLUGINS);
	opening = NULL;
	if (!dat.top) {
		draft_fail(draft,
			   "the headers are cut off at byte %" PRIu64
			   ", damaged, or of a version or "
			   "compression that libtracecmd does not know",
			   draft->input.size);
	} else if (find_events(&dat)) {
		read_buffers(&dat);
	}
	tracecmd_close(dat.top);
	layouts_release(&dat.layouts);
}

const struct format trace_dat_format = { "trace.dat", recognises, read_dat };
