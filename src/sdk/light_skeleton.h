/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Goes before a generated skeleton. Debian's bpftool and libbpf disagree on the arguments of the
 * three helpers that hold a data section before and after loading, so these take either form.
 */
#ifndef SDK_LIGHT_SKELETON_H
#define SDK_LIGHT_SKELETON_H

#include <errno.h>
#include <string.h>

#include <bpf/skel_internal.h>

static inline void *section_copy(const void *initial, size_t size, size_t initial_size)
{
	void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return copy == MAP_FAILED ? NULL : memcpy(copy, initial, initial_size);
}

static inline void *section_map(const __u64 *address, size_t size, int protection, int fd)
{
	void *section =
		mmap((void *)(uintptr_t)*address, size, protection, MAP_SHARED | MAP_FIXED, fd, 0);

	return section == MAP_FAILED ? NULL : section;
}

/* One form has an extra count of entries, always 1, after the size. */
#define THIRD(a, b, c, ...) c
#define FOURTH(a, b, c, d, ...) d
#define ONE_OF_TWO(a, b) b
#define ALONE(a) a
#define LAST_ONE(...) THIRD(__VA_ARGS__, ONE_OF_TWO, ALONE, )(__VA_ARGS__)
#define TWO_OF_THREE(a, b, c) b, c
#define BOTH(a, b) a, b
#define LAST_TWO(...) FOURTH(__VA_ARGS__, TWO_OF_THREE, BOTH, , )(__VA_ARGS__)

#define skel_prep_map_data(initial, size, ...) section_copy(initial, size, LAST_ONE(__VA_ARGS__))
#define skel_finalize_map_data(address, size, ...) section_map(address, size, LAST_TWO(__VA_ARGS__))
#define skel_free_map_data(section, address, size, ...) ((section) ? munmap(section, size) : 0)

/* The memory of an array that is BPF_F_MMAPABLE, or NULL. */
static inline void *bpf_array_map(int fd, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

#endif
