/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One step up a sampled stack. libdw reads the DWARF rules for an address once, and they are
 * applied here: running its own unwinder for every frame is a hundred times slower.
 */
#ifndef HOTSPOTS_UNWIND_H
#define HOTSPOTS_UNWIND_H

#include "binaries.h"
#include "stack_cache_layout.h"

#define MAX_REGISTERS 33

/* What an unwinding depended on, besides where it began. The same inputs give the same stack. */
struct inputs {
	bool are_all; /* else there were too many, or some that cannot be read again */
	uint64_t pc, sp;
	size_t count;
	uint16_t where[MAX_INPUTS];
	uint64_t values[MAX_INPUTS];
};

/* Registers go by their DWARF numbers. */
struct cursor {
	const struct architecture *architecture;
	uint64_t registers[MAX_REGISTERS];
	uint64_t known; /* a bit for each */
	uint64_t pc;
	bool interrupted; /* "pc" is the next instruction, not a return address */
	const uint8_t *stack;
	uint64_t stack_start, stack_size;
	bool ran_out;	       /* a step needed more of the stack than was copied */
	struct inputs *inputs; /* may be NULL */
	/* A saved register becomes an input only if a later step uses it. */
	uint16_t sources[MAX_REGISTERS];
};

struct rules;

enum step {
	STEP_DONE,
	STEP_OUTERMOST,
	STEP_FAILED,
};

/* The registers that perf must sample, or 0 on an architecture that is not known here. */
uint64_t unwind_register_mask(void);
/* "sampled" is in the order of that mask. Set "inputs" first. */
void cursor_init(struct cursor *cursor, bool is_32_bit, const uint64_t *sampled, const void *stack,
		 uint64_t size);
/* NULL if the binary has none for this address. The caller frees them. */
struct rules *rules_read(const struct cursor *cursor, struct binary *binary, uint64_t address);
/* Without rules, it follows the frame pointer. */
enum step cursor_step(struct cursor *cursor, const struct rules *rules);

#endif
