/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unwinds each sample as it arrives, and describes each distinct stack once. So a thread's raw
 * stack, which can hold secrets, never reaches the result.
 */
#ifndef HOTSPOTS_STACKS_H
#define HOTSPOTS_STACKS_H

#include "sdk/kallsyms.h"
#include "spaces.h"
#include "unwind.h"

/* The parts of a perf sample. The pointers are into its ring. */
struct sample {
	uint64_t ip, time;
	int32_t pid, tid;
	bool in_kernel;
	const uint64_t *kernel_chain;
	uint64_t kernel_depth;
	const char *raw;
	uint32_t raw_size;
	uint64_t abi;
	const uint64_t *registers;
	const void *stack;
	uint64_t stack_size;
};

struct stacks {
	struct pp_host *host;
	struct spaces spaces;
	struct kallsyms kernel;
	bool unwinds; /* else a stack is only where the sample fell */
	struct site *sites;
	struct stack_node *nodes;
	uint64_t module_count, site_count;
};

/* Reads the kernel's names, which takes too long to do while measuring. */
void stacks_need_kernel(struct stacks *stacks);
/* The id of the sample's stack, or 0 if it has none. */
uint32_t stacks_intern(struct stacks *stacks, const struct sample *sample);
/* The same for its user part alone. "inputs" may be NULL. */
uint32_t stacks_intern_user(struct stacks *stacks, const struct sample *sample,
			    struct inputs *inputs);
void stacks_release(struct stacks *stacks);

#endif
