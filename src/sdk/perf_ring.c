// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/perf_ring.h"

#include "sdk/base.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* More than any record that we ask for. */
#define NEARLY_FULL 1024

int pp_perf_open(struct perf_event_attr *attr, int cpu, int group)
{
	int fd;

	attr->size = sizeof(*attr);
	fd = (int)syscall(SYS_perf_event_open, attr, -1, cpu, group, PERF_FLAG_FD_CLOEXEC);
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

bool pp_ring_begin(struct pp_ring *ring)
{
	ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	return ring->head - ring->tail > ring->size - NEARLY_FULL;
}

const struct perf_event_header *pp_ring_peek(struct pp_ring *ring)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	size_t offset = ring->tail & (ring->size - 1), before_end = ring->size - offset;
	const struct perf_event_header *record = (const void *)(data + offset);

	if (ring->tail >= ring->head)
		return NULL;
	if (record->size <= before_end)
		return record;
	ring->joined = xreallocarray(ring->joined, record->size, 1);
	memcpy(ring->joined, record, before_end);
	memcpy(ring->joined + before_end, data, record->size - before_end);
	return (const void *)ring->joined;
}

void pp_ring_pop(struct pp_ring *ring, const struct perf_event_header *record)
{
	ring->tail += record->size;
}

void pp_ring_end(struct pp_ring *ring)
{
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
}
