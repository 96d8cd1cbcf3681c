// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/perf_ring.h"

#include "sdk/heap.h"

#include "sdk/base.h"

#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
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

static bool is_earlier(const void *a, const void *b)
{
	return ((const struct pp_ring *)a)->next_time < ((const struct pp_ring *)b)->next_time;
}

/* Until now, the kernel has had no more room than when the merge began. */
static void give_back_room(struct pp_ring *ring)
{
	uint64_t used =
		__atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) - ring->page->data_tail;

	ring->may_hide_losses |= ring->size - used <= MIN(ring->size / 2, UINT16_MAX);
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
}

void pp_rings_merge(struct pp_ring *rings, size_t count, uint64_t horizon,
		    const struct pp_merge *merge)
{
	AUTO_FREE void **heap = xcalloc(count, sizeof(void *));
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
		sift_down(heap, waiting, i, is_earlier);
	while (waiting) {
		struct pp_ring *first = heap[0];

		merge->handle(merge->context, first, first->next);
		first->tail += first->next->size;
		if (!fetch(first, horizon, merge))
			heap[0] = heap[--waiting];
		sift_down(heap, waiting, 0, is_earlier);
	}
	for (struct pp_ring *ring = rings; ring < rings + count; ring++)
		if (ring->page)
			give_back_room(ring);
}

/* Taking our own name again is an event that any user can cause, and that changes nothing. */
bool pp_ring_reveal_losses(struct pp_ring *ring, int fd, int cpu, struct perf_event_attr like)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.sample_type = like.sample_type &
						       (PERF_SAMPLE_TID | PERF_SAMPLE_TIME),
					.sample_id_all = like.sample_id_all,
					.use_clockid = like.use_clockid,
					.clockid = like.clockid,
					.exclude_kernel = 1,
					.comm = 1 };
	AUTO_CLOSE int event = -1;
	cpu_set_t usual, only;
	char name[16];

	if (!ring->may_hide_losses)
		return false;
	ring->may_hide_losses = false;
	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	event = pp_perf_open_task(&attr, 0, cpu, -1);
	if (event < 0 || ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, fd) || prctl(PR_GET_NAME, name) ||
	    sched_getaffinity(0, sizeof(usual), &usual) ||
	    sched_setaffinity(0, sizeof(only), &only))
		return false;
	prctl(PR_SET_NAME, name);
	sched_setaffinity(0, sizeof(usual), &usual);
	return true;
}
