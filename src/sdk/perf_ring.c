// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/perf_ring.h"

#include "sdk/base.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* More than any record without a stack. */
#define NEARLY_FULL 1024

int pp_perf_open(struct perf_event_attr *attr, int cpu, int group)
{
	return pp_perf_open_task(attr, -1, cpu, group);
}

int pp_perf_open_task(struct perf_event_attr *attr, int tid, int cpu, int group)
{
	int fd;

	attr->size = sizeof(*attr);
	fd = (int)syscall(SYS_perf_event_open, attr, tid, cpu, group, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int pp_ring_map(struct pp_ring *ring, int fd, size_t size)
{
	void *page;

	size = MAX(size, (size_t)getpagesize());
	page = mmap(NULL, size + getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		return -errno;
	*ring = (struct pp_ring){ .page = page, .size = size };
	return 0;
}

void pp_ring_unmap(struct pp_ring *ring)
{
	if (ring->page)
		munmap(ring->page, ring->size + getpagesize());
	free(ring->joined);
	*ring = (struct pp_ring){ 0 };
}

/* Moves on to the ring's next record, and says whether there is one up to "horizon". */
static bool fetch(struct pp_ring *ring, uint64_t horizon, const struct pp_merge *merge)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	size_t offset = ring->tail & (ring->size - 1), before_end = ring->size - offset;
	const struct perf_event_header *record = (const void *)(data + offset);

	if (ring->tail >= ring->head)
		return false;
	if (record->size > before_end) {
		ring->joined = xreallocarray(ring->joined, record->size, 1);
		memcpy(ring->joined, record, before_end);
		memcpy(ring->joined + before_end, data, record->size - before_end);
		record = (const void *)ring->joined;
	}
	ring->next = record;
	/* Within a suspend, Linux 7.2 stamps records with a time to come, which would block the
	 * ring. */
	if (merge->time_of(record) && merge->time_of(record) <= ring->latest)
		ring->next_time = merge->time_of(record);
	return ring->next_time <= horizon;
}

static void sift_down(struct pp_ring **heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		struct pp_ring *parent = heap[at];

		child += child + 1 < count && heap[child + 1]->next_time < heap[child]->next_time;
		if (parent->next_time <= heap[child]->next_time)
			return;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

void pp_rings_merge(struct pp_ring *rings, size_t count, uint64_t horizon,
		    const struct pp_merge *merge)
{
	AUTO_FREE struct pp_ring **heap = xcalloc(count, sizeof(struct pp_ring *));
	size_t waiting = 0;

	for (struct pp_ring *ring = rings; ring < rings + count; ring++) {
		if (!ring->page)
			continue;
		ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
		ring->latest = now_ns() + NS_PER_MS;
		ring->overflowed = ring->head - ring->tail > ring->size - NEARLY_FULL;
		if (fetch(ring, horizon, merge))
			heap[waiting++] = ring;
	}
	for (size_t i = waiting / 2; i--;)
		sift_down(heap, waiting, i);
	while (waiting) {
		merge->handle(merge->context, heap[0], heap[0]->next);
		heap[0]->tail += heap[0]->next->size;
		if (!fetch(heap[0], horizon, merge))
			heap[0] = heap[--waiting];
		sift_down(heap, waiting, 0);
	}
	for (struct pp_ring *ring = rings; ring < rings + count; ring++)
		if (ring->page)
			__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
}
