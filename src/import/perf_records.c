// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's records in a perf.data: see perf_event_open(2). */
#include "import/perf_data.h"

#define MISC_LOST_BY_FILTER (1 << 15)
#define MISC_EXISTING_TASK PERF_RECORD_MISC_FORK_EXEC
#define FORMAT_LOST (1 << 4)
#define BUILD_ID_BYTES 20
/* In prev_state: any way of sleeping, and not the bit for being preempted. */
#define STATE_SLEEPS 0x0f

struct sample {
	struct perf_event *event;
	uint64_t ip, time, cpu, period;
	uint32_t pid, tid;
	struct bytes chain, raw;
};

static uint64_t take_if(struct bytes *body, uint64_t wanted)
{
	return wanted ? bytes_u64(body) : 0;
}

/* All events of a file have their id in the same place, counted from one end of the record. */
static struct perf_event *event_of(struct perf *perf, struct bytes body, bool is_sample)
{
	uint64_t type = perf->events[0].attr.sample_type;
	size_t words = bytes_size(body) / sizeof(uint64_t), skipped = 0;
	uint32_t place;

	if (perf->event_count == 1 || !(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return perf->events;
	if (!(type & PERF_SAMPLE_IDENTIFIER))
		skipped = __builtin_popcountll(
			type & (is_sample ? PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
						    PERF_SAMPLE_ADDR
					  : PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
	bytes_take(&body, (is_sample ? skipped : words - 1 - skipped) * sizeof(uint64_t));
	place = pairs_lookup(&perf->ids, bytes_u64(&body), 0);
	/* What perf makes up itself has no id. */
	return place ? &perf->events[place - 1] : is_sample ? NULL : perf->events;
}

static void skip_counts(struct bytes *body, uint64_t format)
{
	uint64_t members = format & PERF_FORMAT_GROUP ? bytes_u64(body) : 1;
	uint64_t times = __builtin_popcountll(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	uint64_t each = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | FORMAT_LOST));

	bytes_take(body, (times + MIN(members, UINT16_MAX) * each) * sizeof(uint64_t));
}

static bool parse_sample(struct sample *sample, struct bytes body)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	uint64_t type = attr->sample_type, size;

	take_if(&body, type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_if(&body, type & PERF_SAMPLE_IP);
	if (type & PERF_SAMPLE_TID) {
		sample->pid = bytes_u32(&body);
		sample->tid = bytes_u32(&body);
	}
	sample->time = take_if(&body, type & PERF_SAMPLE_TIME);
	take_if(&body, type & PERF_SAMPLE_ADDR);
	take_if(&body, type & PERF_SAMPLE_ID);
	take_if(&body, type & PERF_SAMPLE_STREAM_ID);
	sample->cpu = (uint32_t)take_if(&body, type & PERF_SAMPLE_CPU);
	sample->period = take_if(&body, type & PERF_SAMPLE_PERIOD) ?: attr->sample_period;
	if (type & PERF_SAMPLE_READ)
		skip_counts(&body, attr->read_format);
	size = take_if(&body, type & PERF_SAMPLE_CALLCHAIN);
	sample->chain = bytes_take(&body, MIN(size, UINT16_MAX) * sizeof(uint64_t));
	size = type & PERF_SAMPLE_RAW ? bytes_u32(&body) : 0;
	sample->raw = bytes_take(&body, size);
	return body.at;
}

static enum code_mode mode_of(uint16_t misc)
{
	misc &= PERF_RECORD_MISC_CPUMODE_MASK;
	if (misc == PERF_RECORD_MISC_KERNEL)
		return CODE_KERNEL;
	return misc == PERF_RECORD_MISC_USER || !misc ? CODE_USER : CODE_ELSEWHERE;
}

static void note_process(struct draft *draft, uint32_t pid, uint32_t tid)
{
	struct draft_thread *thread = tid && tid < MAX_TID ? draft_thread(draft, tid) : NULL;

	if (thread && !thread->pid && pid < MAX_TID)
		thread->pid = pid;
}

static void take_code_sample(struct perf *perf, const struct sample *sample, uint16_t misc)
{
	struct draft *draft = perf->draft;
	uint32_t period = MIN(sample->period, UINT32_MAX);

	if (!draft_cover(draft, sample->time) || !draft_cpu_exists(draft, sample->cpu))
		return;
	note_process(draft, sample->pid, sample->tid);
	draft->has_samples_without_cpu |= !(sample->event->attr.sample_type & PERF_SAMPLE_CPU);
	perf->has_chains |= bytes_size(sample->chain) > 0;
	perf->period_sum += period;
	perf->sample_count++;
	perf_code_add_chain(perf->code,
			    (struct event){ sample->time, sample->tid < MAX_TID ? sample->tid : 0,
					    sample->cpu, EVENT_SAMPLE, .b = period },
			    sample->chain, sample->ip, mode_of(misc));
}

/* Why the hits of a tracepoint cannot be taken for all that the CPUs had; or NULL. */
static const char *why_left_out(const struct perf *perf, const struct perf_event_attr *attr)
{
	if (!perf->code->layouts.has_formats)
		return "the file lacks their formats";
	if (perf->is_per_task || !(attr->sample_type & PERF_SAMPLE_CPU))
		return "they are not those of whole CPUs: record with -a";
	/* If samples have their period, the kernel takes one at every hit, whatever -c says. */
	if (attr->freq || (attr->sample_period > 1 && !(attr->sample_type & PERF_SAMPLE_PERIOD)))
		return "perf took only some: in place of -F, give the other events a rate, as in "
		       "-e cycles/freq=999/";
	return NULL;
}

static void take_tracepoint(struct perf *perf, const struct sample *sample)
{
	const char *why = why_left_out(perf, &sample->event->attr);
	struct hit hit = { .time = sample->time, .cpu = sample->cpu };
	struct draft *draft = perf->draft;

	if (why) {
		perf->why_left_out = why;
		perf->left_out_tracepoints++;
		return;
	}
	/* perf has records of its own for a new task. */
	if (!hit_seen(draft, &hit) || !layouts_decode(&perf->code->layouts, sample->raw, &hit) ||
	    hit.id == TRACEPOINT_NEW_TASK)
		return;
	/* In a container, the sample's numbers are not the kernel's. */
	if (hit.tid == sample->tid)
		note_process(draft, sample->pid, sample->tid);
	hit_add(draft, &hit);
	if (hit.id == TRACEPOINT_SWITCH && (hit.number[2] & STATE_SLEEPS) && hit.tid &&
	    hit.tid < MAX_TID)
		perf_code_add_chain(perf->code,
				    (struct event){ hit.time, hit.tid, .kind = EVENT_SLEPT },
				    sample->chain, 0, CODE_KERNEL);
}

static void read_sample(struct perf *perf, uint16_t misc, struct bytes body)
{
	struct sample sample = { .event = event_of(perf, body, true) };

	if (!sample.event || !parse_sample(&sample, body)) {
		draft_fail(perf->draft, "a sample is damaged");
		return;
	}
	if (!(sample.event->attr.sample_type & PERF_SAMPLE_TIME))
		draft_fail(perf->draft, "its samples have no times; record with perf record -T");
	if (!perf->has_chosen)
		perf_choose_event(perf);
	sample.event->samples++;
	if (sample.event->attr.type == PERF_TYPE_TRACEPOINT)
		take_tracepoint(perf, &sample);
	if (sample.event->is_chosen)
		take_code_sample(perf, &sample, misc);
}

/* Any other record ends with some of a sample's fields. */
static struct sample read_trailer(struct perf *perf, struct bytes body)
{
	struct sample sample = { .event = event_of(perf, body, false), .cpu = UINT64_MAX };
	uint64_t type = sample.event->attr.sample_id_all ? sample.event->attr.sample_type : 0;
	size_t size = sizeof(uint64_t) *
		      __builtin_popcountll(type & (PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
						   PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
						   PERF_SAMPLE_IDENTIFIER));

	bytes_take(&body, bytes_size(body) - size);
	sample.time = take_if(&body, type & PERF_SAMPLE_TIME);
	sample.time = sample.time < MAX_TIME ? sample.time : 0;
	take_if(&body, type & PERF_SAMPLE_ID);
	take_if(&body, type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU)
		sample.cpu = bytes_u32(&body);
	return sample;
}

static void read_map(struct perf *perf, struct perf_event_header header, struct bytes body,
		     uint64_t time)
{
	uint32_t pid = (uint32_t)bytes_u64(&body);
	struct mapped mapped = { .start = bytes_u64(&body) };
	struct bytes build_id = { 0 }, path;
	uint64_t inode = 0;

	mapped.end = mapped.start + bytes_u64(&body);
	mapped.offset = bytes_u64(&body);
	if (header.type == PERF_RECORD_MMAP2) {
		struct bytes identity = bytes_take(&body, 3 * sizeof(uint64_t));
		uint8_t size = (uint8_t)bytes_u32(&identity);

		if (header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
			build_id = bytes_take(&identity, MIN(size, BUILD_ID_BYTES));
		} else {
			bytes_u32(&identity);
			inode = bytes_u64(&identity);
		}
		bytes_u64(&body);
	}
	path = bytes_before(body, '\0');
	if (!path.at)
		draft_fail(perf->draft, "a mapping is damaged");
	else if (mode_of(header.misc) == CODE_KERNEL)
		perf_code_map_kernel(perf->code, time, mapped, path, build_id);
	else if (mode_of(header.misc) == CODE_USER && !(header.misc & PERF_RECORD_MISC_MMAP_DATA))
		perf_code_map(perf->code, time, pid, mapped, path, inode, build_id);
}

static void read_comm(struct perf *perf, uint16_t misc, struct bytes body, uint64_t time)
{
	uint32_t pid = bytes_u32(&body), tid = bytes_u32(&body);

	if (!tid || tid >= MAX_TID || !body.at)
		return;
	note_process(perf->draft, pid, tid);
	draft_rename(perf->draft, time, tid, bytes_before(body, '\0'));
	if (misc & PERF_RECORD_MISC_COMM_EXEC)
		draft_add(perf->draft, (struct event){ time, pid, .kind = EVENT_SPACE });
}

static void read_fork(struct perf *perf, uint16_t misc, struct bytes body)
{
	uint32_t pid = bytes_u32(&body), parent_pid = bytes_u32(&body);
	uint32_t tid = bytes_u32(&body), parent = bytes_u32(&body);
	uint64_t time = bytes_u64(&body);
	struct draft *draft = perf->draft;

	if (!tid || tid >= MAX_TID || parent >= MAX_TID || time >= MAX_TIME)
		return;
	note_process(draft, pid, tid);
	note_process(draft, parent_pid, parent);
	/* perf makes up such a record for each task that was there before it. */
	if (!time || (misc & MISC_EXISTING_TASK)) {
		draft_thread(draft, tid)->in_kernel |= parent == KTHREADD_TID && pid == tid;
		return;
	}
	draft_add(draft,
		  (struct event){ time, parent, .kind = EVENT_BORN, .a = tid, .b = pid != tid });
	if (pid == tid)
		draft_add(draft, (struct event){ time, pid, .kind = EVENT_SPACE, .a = parent_pid });
}

static void read_lost(struct perf *perf, struct bytes body, const struct sample *trailer)
{
	uint64_t count;

	bytes_u64(&body);
	count = bytes_u64(&body);
	perf->lost_in_rings += count;
	if (trailer->cpu < perf->draft->cpu_end && perf->draft->cpus[trailer->cpu].last)
		draft_lost(perf->draft, trailer->cpu, count);
	else
		perf->draft->lost += count;
}

void perf_read_record(struct perf *perf, struct perf_event_header header, struct bytes body)
{
	struct sample trailer;

	if (!perf->event_count) {
		draft_fail(perf->draft, "a record comes before any event is described");
		return;
	}
	if (header.type == PERF_RECORD_SAMPLE) {
		read_sample(perf, header.misc, body);
		return;
	}
	trailer = read_trailer(perf, body);
	if (header.type == PERF_RECORD_MMAP || header.type == PERF_RECORD_MMAP2)
		read_map(perf, header, body, trailer.time);
	else if (header.type == PERF_RECORD_COMM)
		read_comm(perf, header.misc, body, trailer.time);
	else if (header.type == PERF_RECORD_FORK)
		read_fork(perf, header.misc, body);
	else if (header.type == PERF_RECORD_LOST)
		read_lost(perf, body, &trailer);
	else if (header.type == PERF_RECORD_LOST_SAMPLES && !(header.misc & MISC_LOST_BY_FILTER))
		*(trailer.time ? &perf->draft->lost : &perf->lost_in_sum) += bytes_u64(&body);
}
