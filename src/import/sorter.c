// SPDX-License-Identifier: GPL-2.0-only
#include "import/sorter.h"

#include "sdk/heap.h"
#include "sdk/scratch.h"

#include <errno.h>

#define BLOCK_EVENTS 1024
/* Above the longest packed event, with room for the whole word that each number is moved in. */
#define BLOCK_BYTES (BLOCK_EVENTS * 32)

/* Up to BLOCK_EVENTS events in the file. */
struct block {
	off_t offset;
	size_t size;
};

/* Events that are in order already: in memory, or in the blocks from "next" to "last". */
struct run {
	uint64_t key; /* of its next event */
	size_t number;
	const struct event *at, *end;
	size_t next, last;
	struct event *window;
};

static uint64_t key_of(const struct event *event)
{
	return event->time << 2 | event->rank;
}

static bool precedes(const void *left, const void *right)
{
	const struct run *a = left, *b = right;

	return a->key != b->key ? a->key < b->key : a->number < b->number;
}

static int compare_runs(const void *a, const void *b)
{
	return precedes(b, a) - precedes(a, b);
}

/* Stores as many bytes as the number needs, at least one, and returns their count less 1. */
static inline unsigned int pack(char **at, uint64_t number)
{
	unsigned int extra = (63 - __builtin_clzll(number | 1)) / 8;

	number = htole64(number);
	memcpy(*at, &number, sizeof(number));
	*at += extra + 1;
	return extra;
}

static inline uint64_t unpack(const char **at, unsigned int extra)
{
	uint64_t number;

	memcpy(&number, *at, sizeof(number));
	*at += extra + 1;
	return le64toh(number) & UINT64_MAX >> (56 - 8 * extra);
}

/* A third of an event's size, without a branch: 24 bits say what it is and how long each number. */
static char *pack_event(char *start, const struct event *event, uint64_t time)
{
	char *at = start + 3;
	unsigned int sizes = pack(&at, event->time - time);

	sizes |= pack(&at, event->cpu) << 3;
	sizes |= pack(&at, (uint32_t)(event->tid + 1)) << 4;
	sizes |= pack(&at, (uint32_t)(event->a + 1)) << 6;
	start[0] = (char)sizes;
	start[1] = (char)(pack(&at, event->b) | event->context << 2 | event->rank << 4);
	start[2] = (char)event->kind;
	return at;
}

static const char *unpack_event(const char *at, struct event *event, uint64_t time)
{
	unsigned int sizes = (uint8_t)at[0], more = (uint8_t)at[1];

	event->kind = at[2];
	event->context = more >> 2 & 3;
	event->rank = more >> 4;
	at += 3;
	event->time = time + unpack(&at, sizes & 7);
	event->cpu = unpack(&at, sizes >> 3 & 1);
	event->tid = unpack(&at, sizes >> 4 & 3) - 1;
	event->a = unpack(&at, sizes >> 6) - 1;
	event->b = unpack(&at, more & 3);
	return at;
}

static bool read_block(struct sorter *sorter, struct run *run)
{
	struct block block = sorter->blocks[run->next++];
	char packed[BLOCK_BYTES];
	struct event *event;
	uint64_t time = 0;

	if (pread(sorter->fd, packed, block.size, block.offset) != (ssize_t)block.size) {
		sorter->error = scratch_trouble(errno);
		return false;
	}
	run->at = event = run->window =
		run->window ?: xreallocarray(NULL, BLOCK_EVENTS, sizeof(*event));
	for (const char *at = packed; at < packed + block.size; time = event++->time)
		at = unpack_event(at, event, time);
	run->end = event;
	return true;
}

/* Whether there is more of it. Only runs that overlap in time hold a window at once. */
static bool refill(struct sorter *sorter, struct run *run)
{
	if (run->next < run->last && !sorter->error && read_block(sorter, run))
		return true;
	free(run->window);
	return false;
}

/* A run joins the heap only when its time has come, and so on top. */
static void push_first(void **heap, size_t count, struct run *run)
{
	for (; count; count = (count - 1) / 2)
		heap[count] = heap[(count - 1) / 2];
	heap[0] = run;
}

static inline __attribute__((always_inline)) void
merge(struct sorter *sorter, struct run *runs, size_t count, take_event *take, void *context)
{
	AUTO_FREE void **heap = xcalloc(count, sizeof(void *));
	struct run *waiting = runs, *end = runs + count;
	size_t active = 0;

	qsort(runs, count, sizeof(*runs), compare_runs);
	while (active || waiting < end) {
		struct run *run;

		if (waiting < end && (!active || precedes(waiting, heap[0]))) {
			run = waiting++;
			if (run->at == run->end && !refill(sorter, run))
				continue;
			push_first(heap, active++, run);
		}
		run = heap[0];
		take(context, run->at++);
		if (run->at < run->end || refill(sorter, run))
			run->key = key_of(run->at);
		else
			heap[0] = heap[--active];
		sift_down(heap, active, 0, precedes);
	}
}

static void copy_event(void *context, const struct event *event)
{
	struct event **to = context;

	*(*to)++ = *event;
}

/* The buffer's events in order. It holds at least one. */
static const struct event *sort_buffer(struct sorter *sorter)
{
	const struct event *at = sorter->events, *end = at + sorter->count;
	AUTO_FREE struct run *runs = NULL;
	struct event *to;
	size_t count = 0;

	do {
		const struct event *start = at++;
		struct run *run = APPEND(runs, count);

		while (at < end && key_of(at) >= key_of(at - 1))
			at++;
		*run = (struct run){ key_of(start), count, .at = start, .end = at };
	} while (at < end);
	if (count == 1)
		return sorter->events;
	to = sorter->sorted = sorter->sorted ?: xreallocarray(NULL, SORTER_EVENTS, sizeof(*to));
	merge(sorter, runs, count, copy_event, &to);
	return sorter->sorted;
}

void sorter_init(struct sorter *sorter)
{
	*sorter = (struct sorter){ xreallocarray(NULL, SORTER_EVENTS, sizeof(struct event)),
				   .fd = -1 };
}

void sorter_release(struct sorter *sorter)
{
	close_descriptor(&sorter->fd);
	free(sorter->events);
	free(sorter->sorted);
	free(sorter->packed);
	free(sorter->runs);
	free(sorter->blocks);
	free(sorter->error);
}

static char *pack_block(struct sorter *sorter, char *start, const struct event *events,
			size_t count)
{
	char *at = start;

	for (size_t i = 0; i < count; i++)
		at = pack_event(at, &events[i], i ? events[i - 1].time : 0);
	*APPEND(sorter->blocks, sorter->block_count) = (struct block){ sorter->size, at - start };
	sorter->size += at - start;
	return at;
}

void sorter_spill(struct sorter *sorter)
{
	const struct event *sorted = sort_buffer(sorter);
	struct run run = { key_of(sorted), sorter->run_count, .next = sorter->block_count };
	char *at = sorter->packed =
		sorter->packed ?: xreallocarray(NULL, SORTER_EVENTS / BLOCK_EVENTS, BLOCK_BYTES);

	if (sorter->fd < 0)
		sorter->fd = scratch_open();
	for (size_t done = 0; done < sorter->count; done += BLOCK_EVENTS)
		at = pack_block(sorter, at, sorted + done, MIN(sorter->count - done, BLOCK_EVENTS));
	if (!sorter->error &&
	    (sorter->fd < 0 || write_whole(sorter->fd, sorter->packed, at - sorter->packed)))
		sorter->error = scratch_trouble(errno);
	run.last = sorter->block_count;
	*APPEND(sorter->runs, sorter->run_count) = run;
	sorter->count = 0;
}

void sorter_drain(struct sorter *sorter, take_event *take, void *context)
{
	if (sorter->run_count) {
		sorter_spill(sorter);
		merge(sorter, sorter->runs, sorter->run_count, take, context);
	} else if (sorter->count) {
		const struct event *sorted = sort_buffer(sorter);

		for (size_t i = 0; i < sorter->count; i++)
			take(context, &sorted[i]);
	}
}
