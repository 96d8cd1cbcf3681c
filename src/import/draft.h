/* SPDX-License-Identifier: GPL-2.0-only */
/* All that a format's reader finds in a file. Nothing is recorded until it has read the end. */
#ifndef IMPORT_DRAFT_H
#define IMPORT_DRAFT_H

#include "import/import.h"
#include "import/input.h"
#include "import/intern.h"
#include "import/sorter.h"
#include "sdk/reducer_state.h"

#include <powerprof/plugin.h>

/* The kernel's PID_MAX_LIMIT. */
#define MAX_TID (4U << 20)
#define KTHREADD_TID 2
#define COMM_LENGTH 15
#define KIND_BIT(kind) (1U << (kind))

struct draft_thread {
	uint32_t name;	       /* the first that was read */
	uint32_t last_name;    /* the last that was read */
	uint32_t last_size;    /* of that */
	uint32_t process_name; /* uncut, if it leads a process */
	uint32_t pid;	       /* 0, or with PP_PID_HIDDEN, if the file does not tell */
	bool in_kernel, in_profiler;
	bool described; /* the replay has recorded it */
};

struct draft_cpu {
	uint32_t kinds;	 /* a KIND_BIT() for each that it has */
	uint32_t states; /* a bit for each idle state that it entered */
	uint64_t last;	 /* the time of its latest tracepoint */
};

enum reading {
	READING_SUM,   /* a running sum */
	READING_LEVEL, /* at this moment */
	READING_STEP,  /* the mean until the next */
};

struct meter {
	struct pp_counter about; /* "scale" is the least that counts, and texts are interned */
	enum reading reading;
	uint64_t time; /* the replay's: the last reading, unless 0 */
	double value;
};

/* The evidence of a wake-up, where a file has that and not the events behind it. */
struct draft_cause {
	struct pp_event sleep;
	uint32_t irq_name, origin_irq_name;
};

struct draft {
	const struct import_options *options;
	struct input input;
	struct sorter sorter;
	struct texts texts;
	char *error;

	uint32_t kinds;
	uint64_t first, last; /* "first" is UINT64_MAX until there is an event */
	uint64_t begin, end;  /* of the run, if the file states them */
	uint64_t realtime_offset;
	struct draft_cpu *cpus;
	unsigned int cpu_end;
	uint32_t *thread_index; /* by tid: its place in "threads", plus 1 */
	struct draft_thread *threads;
	size_t thread_count;
	struct meter *meters;
	size_t meter_count;
	struct draft_cause *causes;
	size_t cause_count;
	struct pp_record *records; /* descriptions; their texts are interned */
	size_t record_count;
	struct perf_code *code;
	const char *lacks; /* if the file says so itself */
	uint64_t lost;	   /* at no known time */
	bool is_x86, names_states, has_contexts, has_unnamed_functions, has_samples_without_cpu;
};

struct format {
	const char *name;
	/* "head" is the start of the file. */
	bool (*recognises)(struct bytes head);
	void (*read)(struct draft *draft);
};

extern const struct format ftrace_text_format, trace_dat_format, perfetto_format, perf_data_format;

void draft_init(struct draft *draft, int fd, const struct import_options *options);
void draft_release(struct draft *draft);

/* Sets the error unless there is one. Returns false. */
bool draft_fail(struct draft *draft, const char *format, ...) PRINTF_LIKE(2);
/* Puts "line 7: " or the like before the error, if there is one. */
void draft_locate(struct draft *draft, const char *unit, uint64_t place);
/* "how" ends the sentence "The imported file is cut off". */
void draft_cut_off(struct draft *draft, const char *how, uint64_t place);
void draft_note(struct draft *draft, const char *format, ...) PRINTF_LIKE(2);
void draft_info(struct draft *draft, const char *key, struct bytes value);
/* From uname(2); any may be no text. */
void draft_machine(struct draft *draft, struct bytes host, struct bytes release,
		   struct bytes machine);
/* A copy that lasts as long as the draft. */
const char *draft_keep(struct draft *draft, struct bytes text);

/* Makes the CPUs below "count" known, or fails. */
bool draft_count_cpus(struct draft *draft, uint64_t count);
/* "count" events are missing after the last one of "cpu". */
void draft_lost(struct draft *draft, uint64_t cpu, uint64_t count);
struct draft_thread *draft_new_thread(struct draft *draft, uint32_t tid);
void draft_rename(struct draft *draft, uint64_t time, uint32_t tid, struct bytes name);

static inline bool draft_has(const struct draft *draft, enum event_kind kind)
{
	return draft->kinds & KIND_BIT(kind);
}

static inline bool draft_cpu_exists(struct draft *draft, uint64_t cpu)
{
	return cpu < draft->cpu_end || draft_count_cpus(draft, MIN(cpu, UINT32_MAX) + 1);
}

/* Makes the run cover this time, or fails. */
static inline bool draft_cover(struct draft *draft, uint64_t time)
{
	draft->first = MIN(draft->first, time);
	draft->last = MAX(draft->last, time);
	return time < MAX_TIME || draft_fail(draft, "a timestamp is out of range");
}

static inline void draft_add(struct draft *draft, struct event event)
{
	draft->kinds |= KIND_BIT(event.kind);
	sorter_add(&draft->sorter, event);
}

/* "tid" is below MAX_TID. It lasts until the next call. */
static inline struct draft_thread *draft_thread(struct draft *draft, uint32_t tid)
{
	uint32_t index = draft->thread_index[tid];

	return index ? &draft->threads[index - 1] : draft_new_thread(draft, tid);
}

/* Notes what a thread was called at this time. */
static inline void draft_name(struct draft *draft, uint64_t time, uint32_t tid, struct bytes name)
{
	const struct draft_thread *thread = tid && name.at ? draft_thread(draft, tid) : NULL;

	if (thread &&
	    (!thread->last_name || thread->last_size != bytes_size(name) ||
	     !same_bytes(texts_get(&draft->texts, thread->last_name), name.at, thread->last_size)))
		draft_rename(draft, time, tid, name);
}

#endif
