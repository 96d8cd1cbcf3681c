/* SPDX-License-Identifier: GPL-2.0-only */
/* A binary heap of pointers, for merging streams that are each in time order. */
#ifndef SDK_HEAP_H
#define SDK_HEAP_H

#include "sdk/base.h"

/* Moves the element "at" down to its place. It is inlined, and "precedes" with it. */
static inline __attribute__((always_inline)) void
sift_down(void **heap, size_t count, size_t at, bool (*precedes)(const void *, const void *))
{
	void *moved = heap[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && precedes(heap[child + 1], heap[child]);
		if (!precedes(heap[child], moved))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}

#endif
