/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules that turn the stored evidence of a wake-up into its kind and cause. */
#ifndef ANALYSIS_CAUSE_H
#define ANALYSIS_CAUSE_H

#include "analysis/catalog.h"

/* Stacks by their ids. Each is 0 if it is not known. */
struct wake_code {
	uint64_t timeout_ns;
	uint32_t stack, waker_stack;
};

/* Hashed as bytes, so it has no padding. */
struct evidence {
	const struct thread *thread, *waker;
	uint32_t origin_id, irq, work;
	uint8_t entry, origin;
	uint16_t remote;
	struct wake_code code;
};

/* One for each distinct evidence. */
struct cause {
	struct evidence key;
	UT_hash_handle hh;
};

struct verdict {
	const char *kind;
	char cause[192];
	const char *callback;	     /* the kernel function, if there is one */
	const struct thread *thread; /* what it woke, if anything */
	const struct thread *waker;
};

/* NULL if it woke none. */
const struct thread *cause_woken_thread(struct tasks *tasks, const struct pp_record *sleep);
const struct cause *cause_intern(struct cause **causes, struct tasks *tasks,
				 const struct pp_record *sleep, struct wake_code code);
/* Whether a timer with this callback is set by one call and waited for in another. */
bool cause_is_armed(const struct catalog *catalog, uint64_t callback);
void cause_judge(const struct cause *cause, const struct catalog *catalog, struct verdict *verdict);

#endif
