/* SPDX-License-Identifier: GPL-2.0-only */
/* The stacks of sleeps through BPF, which samples a stack only the first time that it is seen. */
#ifndef HOTSPOTS_STACK_CACHE_H
#define HOTSPOTS_STACK_CACHE_H

#include "events.h"

#define LASTING_TIMERS 3

/* The kernel's functions for a sleep's own timer, and for timers that outlive their call. */
struct timer_callbacks {
	uint64_t sleep, lasting[LASTING_TIMERS];
};

struct stack_cache;

#ifdef WITH_STACK_CACHE
/* NULL where BPF cannot do it. Its samples come through "events". */
struct stack_cache *stack_cache_new(struct events *events, uint32_t stack_bytes,
				    const struct timer_callbacks *callbacks);
/* Returns whether the sample was the cache's; then "event" has its stack's id. */
bool stack_cache_take(struct stack_cache *cache, struct stacks *stacks, const struct sample *sample,
		      struct stack_event *event);
/* These take NULL. */
void stack_cache_forget(struct stack_cache *cache);
void stack_cache_tell_again(struct stack_cache *cache);
void stack_cache_free(struct stack_cache *cache);
#else
#define stack_cache_new(events, stack_bytes, callbacks) NULL
#define stack_cache_take(cache, stacks, sample, event) false
#define stack_cache_forget(cache) ((void)(cache))
#define stack_cache_tell_again(cache) ((void)(cache))
#define stack_cache_free(cache) ((void)(cache))
#endif

#endif
