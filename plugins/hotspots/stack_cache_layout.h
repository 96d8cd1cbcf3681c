/* SPDX-License-Identifier: GPL-2.0-only */
/* What the stack cache's BPF program shares with its reader. It is freestanding. */
#ifndef HOTSPOTS_STACK_CACHE_LAYOUT_H
#define HOTSPOTS_STACK_CACHE_LAYOUT_H

#include "sdk/mix.h"

#define CACHE_SETS 1024
#define CACHE_WAYS 8
#define MAX_INPUTS 117
#define FOLLOWED_WORDS (4 * 1024 * 1024 / 32)

/* An input is an offset from the stack pointer, or one of these. */
enum {
	INPUT_NONE = 0xfffc, /* known from other inputs */
	INPUT_OTHER_REGISTER,
	INPUT_LINK_REGISTER,
	INPUT_FRAME_POINTER,
};

/* A thread that is at "key" and whose inputs give this digest would unwind to "stack" again. */
struct known_stack {
	__u64 key;
	__u64 digest; /* starts from the key and the stack, so a half-written entry never matches */
	__u32 stack;
	__u16 count;
	__u16 inputs[MAX_INPUTS];
};

/* The first of the entries that may hold "key", whose lowest bit is always set. */
static inline __attribute__((always_inline)) __u32 first_way_of(__u64 key)
{
	return (key >> 1) % CACHE_SETS * CACHE_WAYS;
}

/* A pointer into the stack counts from its top, so that threads which run alike share entries. */
static inline __attribute__((always_inline)) __u64 digest_input(__u64 digest, __u64 word, __u64 sp)
{
	return hash_mix(digest, word - sp < INPUT_NONE ? word - sp : word);
}

/* The raw part of a sample. One with a key comes with the stack's bytes, and has no "stack". */
struct stack_event {
	__u64 key;
	__u64 pc, sp;
	__u64 timeout_ns;
	__u32 tid, use, stack;
} __attribute__((packed));

/* The most that passes between a call's working out its deadline and the timer's start. */
#define ARMING_DELAY_NS 30000

/* What is left is a little short, so this is the roundest time that can have been asked for. */
static inline __attribute__((always_inline)) __u64 timeout_asked_for(__u64 deadline, __u64 now)
{
	__u64 left = deadline > now ? deadline - now : 0, asked = 0;
	__u64 slack = left / 16 < ARMING_DELAY_NS ? left / 16 : ARMING_DELAY_NS;

	for (__u64 unit = 1000; unit <= 1000000000; unit *= 10) {
		__u64 rounded = (left + unit - 1) / unit * unit;

		if (asked && rounded - left > slack)
			break;
		asked = rounded;
	}
	return asked;
}

#endif
