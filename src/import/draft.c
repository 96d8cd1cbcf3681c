// SPDX-License-Identifier: GPL-2.0-only
#include "import/draft.h"

#include <inttypes.h>
#include <stdarg.h>

#define MESSAGE_BYTES 1024

_Static_assert(EVENT_KINDS <= 32, "each kind has a bit");

void draft_init(struct draft *draft, int fd, const struct import_options *options)
{
	*draft = (struct draft){ .options = options,
				 .first = UINT64_MAX,
				 .thread_index = xcalloc(MAX_TID, sizeof(*draft->thread_index)) };
	input_init(&draft->input, fd);
	sorter_init(&draft->sorter);
}

void draft_release(struct draft *draft)
{
	input_release(&draft->input);
	sorter_release(&draft->sorter);
	texts_release(&draft->texts);
	free(draft->error);
	free(draft->cpus);
	free(draft->thread_index);
	free(draft->threads);
	free(draft->meters);
	free(draft->causes);
	free(draft->records);
}

bool draft_fail(struct draft *draft, const char *format, ...)
{
	char text[MESSAGE_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	draft->error = draft->error ?: xstrdup(text);
	return false;
}

void draft_locate(struct draft *draft, const char *unit, uint64_t place)
{
	AUTO_FREE char *cause = draft->error;

	draft->error = cause ? xasprintf("%s %" PRIu64 ": %s", unit, place, cause) : NULL;
}

const char *draft_keep(struct draft *draft, struct bytes text)
{
	uint32_t id = texts_intern(&draft->texts, text);

	return texts_get(&draft->texts, id);
}

void draft_info(struct draft *draft, const char *key, struct bytes value)
{
	if (value.at)
		*APPEND(draft->records, draft->record_count) =
			(struct pp_record){ PP_RECORD_INFO, .name = key,
					    .subject = draft_keep(draft, value) };
}

void draft_cut_off(struct draft *draft, const char *how, uint64_t place)
{
	AUTO_FREE char *text = xasprintf("%s %" PRIu64, how, place);

	draft_info(draft, "cut_off", bytes_of(text));
}

void draft_note(struct draft *draft, const char *format, ...)
{
	char text[MESSAGE_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	*APPEND(draft->records, draft->record_count) =
		(struct pp_record){ PP_RECORD_NOTE, .name = draft_keep(draft, bytes_of(text)) };
}

void draft_machine(struct draft *draft, struct bytes host, struct bytes release,
		   struct bytes machine)
{
	draft_info(draft, "host", host);
	draft_info(draft, "kernel", release);
	draft_info(draft, "machine", machine);
	draft->is_x86 |= bytes_start_with(machine, "x86") || bytes_are(machine, "i686") ||
			 bytes_are(machine, "i386");
}

bool draft_count_cpus(struct draft *draft, uint64_t count)
{
	if (count > PP_MAX_CPUS)
		return draft_fail(draft, "there is a CPU %" PRIu64 ", and the limit is %d CPUs",
				  count - 1, PP_MAX_CPUS);
	while (draft->cpu_end < count)
		(void)APPEND(draft->cpus, draft->cpu_end);
	return true;
}

void draft_lost(struct draft *draft, uint64_t cpu, uint64_t count)
{
	if (draft_cpu_exists(draft, cpu))
		draft_add(draft,
			  (struct event){ draft->cpus[cpu].last, .cpu = cpu, .kind = EVENT_LOST,
					  .rank = RANK_LAST, .value = count });
}

struct draft_thread *draft_new_thread(struct draft *draft, uint32_t tid)
{
	draft->thread_index[tid] = draft->thread_count + 1;
	return APPEND(draft->threads, draft->thread_count);
}

void draft_rename(struct draft *draft, uint64_t time, uint32_t tid, struct bytes name)
{
	struct draft_thread *thread = draft_thread(draft, tid);
	uint32_t id = texts_intern(&draft->texts, name);

	if (!id)
		return;
	if (!thread->last_name)
		thread->name = id;
	thread->last_name = id;
	thread->last_size = strlen(texts_get(&draft->texts, id));
	draft_add(draft, (struct event){ time, tid, .kind = EVENT_NAME, .a = id });
}
