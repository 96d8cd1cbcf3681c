/* SPDX-License-Identifier: GPL-2.0-only */
/* Kernel function names. /proc/kallsyms takes 40 ms to read, so that is done before the window. */
#ifndef WAKE_PERF_KALLSYMS_H
#define WAKE_PERF_KALLSYMS_H

#include "sdk/base.h"

struct kallsyms {
	struct kernel_function *functions;
	size_t count;
	char *names;
	size_t names_size;
	uint64_t tick_callback; /* 0 if the kernel hides its addresses */
};

void kallsyms_load(struct kallsyms *symbols);
/* As the kernel prints it, with " [module]" after it; or NULL. */
const char *kallsyms_name(const struct kallsyms *symbols, uint64_t address);
void kallsyms_release(struct kallsyms *symbols);

#endif
