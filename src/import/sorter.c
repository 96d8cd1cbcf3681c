// SPDX-License-Identifier: GPL-2.0-only
#include "import/sorter.h"

#include "import/input.h"

#define WINDOW_EVENTS 1024

/* Events that are in order already: in memory, or from "next" to "last" in the file. */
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

static bool precedes(const struct run *a, const struct run *b)
{
	return a->key != b->key ? a->key < b->key : a->number < b->number;
}

static int compare_runs(const void *a, const void *b)
{
	return precedes(b, a) - precedes(a, b);
}

/* Whether there is more of it. Only runs that overlap in time hold a window at once. */
static bool refill(struct sorter *sorter, struct run *run)
{
	size_t count = MIN(run->last - run->next, WINDOW_EVENTS), size = count * sizeof(*run->at);

	if (count && !sorter->error) {
		run->window = run->window ?: xreallocarray(NULL, count, sizeof(*run->at));
		run->at = run->window;
		run->end = run->at + count;
		if (pread(sorter->fd, run->window, size, (off_t)run->next * sizeof(*run->at)) ==
		    (ssize_t)size) {
			run->next += count;
			return true;
		}
		sorter->error = scratch_trouble();
	}
	free(run->window);
	return false;
}

static void sift_down(struct run **heap, size_t count)
{
	struct run *run = heap[0];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && precedes(heap[child + 1], heap[child]);
		if (!precedes(heap[child], run))
			break;
		heap[at] = heap[child];
	}
	heap[at] = run;
}

/* A run joins the heap only when its time has come, and so on top. */
static void push_first(struct run **heap, size_t count, struct run *run)
{
	for (; count; count = (count - 1) / 2)
		heap[count] = heap[(count - 1) / 2];
	heap[0] = run;
}

static inline __attribute__((always_inline)) void
merge(struct sorter *sorter, struct run *runs, size_t count, take_event *take, void *context)
{
	AUTO_FREE struct run **heap = xcalloc(count, sizeof(struct run *));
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
		sift_down(heap, active);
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
	free(sorter->runs);
	free(sorter->error);
}

void sorter_spill(struct sorter *sorter)
{
	const struct event *sorted = sort_buffer(sorter);
	struct run run = { key_of(sorted), sorter->run_count, .next = sorter->spilled,
			   .last = sorter->spilled + sorter->count };

	if (sorter->fd < 0)
		sorter->fd = scratch_open();
	if (!sorter->error &&
	    (sorter->fd < 0 || scratch_write(sorter->fd, sorted, sorter->count * sizeof(*sorted))))
		sorter->error = scratch_trouble();
	*APPEND(sorter->runs, sorter->run_count) = run;
	sorter->spilled = run.last;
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
