/* SPDX-License-Identifier: GPL-2.0-only */
/* One step of a quick hash. It is freestanding, so that BPF and its reader hash alike. */
#ifndef SDK_MIX_H
#define SDK_MIX_H

#include <linux/types.h>

static inline __attribute__((always_inline)) __u64 hash_mix(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

#endif
