// SPDX-License-Identifier: GPL-2.0-only
/*
 * ASan maps each large block anew, and poisons all of it as it comes and goes. That is most of a
 * small input's time, so freed ones are handed out again. They keep their red zones, and still
 * count as leaks; only a use after their release goes unseen.
 */
#include "harness.h"

#include <sanitizer/allocator_interface.h>
#include <sys/mman.h>

#define LARGE_BYTES (64 << 10)
#define SPARES 32
/* These are also called while ASan starts. */
#define BARE __attribute__((no_sanitize("address", "undefined", "coverage")))
#define EXPORTED BARE __attribute__((visibility("default")))

void *asan_malloc(size_t size) __asm__("__interceptor_malloc");
void *asan_calloc(size_t count, size_t size) __asm__("__interceptor_calloc");
void *asan_reallocarray(void *old, size_t count, size_t size) __asm__("__interceptor_reallocarray");
void asan_free(void *block) __asm__("__interceptor_free");

static struct spare {
	void *block;
	size_t size;
} spares[SPARES];
static __thread bool is_keeping;

void keep_large_blocks(void)
{
	is_keeping = true;
}

BARE static void *take_spare(size_t count, size_t size)
{
	if (__builtin_mul_overflow(count, size, &size) || size < LARGE_BYTES || !is_keeping)
		return NULL;
	for (struct spare *spare = spares; spare < spares + SPARES; spare++) {
		void *block = spare->block;

		if (spare->size == size) {
			*spare = (struct spare){ 0 };
			return block;
		}
	}
	return NULL;
}

BARE static void zero(char *block, size_t size)
{
	size_t page = getpagesize(), head = -(uintptr_t)block % page, tail = (size - head) % page;

	memset(block, 0, head);
	REQUIRE(!madvise(block + head, size - head - tail, MADV_DONTNEED));
	memset(block + size - tail, 0, tail);
}

EXPORTED void *malloc(size_t size)
{
	return take_spare(1, size) ?: asan_malloc(size);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
	void *block = take_spare(nmemb, size);

	if (block)
		zero(block, nmemb * size);
	return block ?: asan_calloc(nmemb, size);
}

EXPORTED void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
	return (ptr ? NULL : take_spare(nmemb, size)) ?: asan_reallocarray(ptr, nmemb, size);
}

EXPORTED void free(void *ptr)
{
	static size_t turn;
	size_t size = 0;

	if (is_keeping && __sanitizer_get_ownership(ptr))
		size = __sanitizer_get_allocated_size(ptr);
	if (size < LARGE_BYTES) {
		asan_free(ptr);
		return;
	}
	for (size_t i = 0; i < SPARES; i++)
		REQUIRE(spares[i].block != ptr);
	turn = (turn + 1) % SPARES;
	asan_free(spares[turn].block);
	spares[turn] = (struct spare){ ptr, size };
}
