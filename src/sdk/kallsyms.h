/* SPDX-License-Identifier: GPL-2.0-only */
/* Kernel function names. /proc/kallsyms takes 40 ms to read, so that is done before the window. */
#ifndef SDK_KALLSYMS_H
#define SDK_KALLSYMS_H

#include "sdk/base.h"

/* Empty if the kernel hides its addresses. */
struct kallsyms {
	struct kernel_function *functions;
	size_t count;
	char *names;
	size_t names_size, names_room;
};

void kallsyms_load(struct kallsyms *symbols);
/* From a copy of that file, which may be NULL. */
void kallsyms_read(struct kallsyms *symbols, FILE *file);
/* The function around an address, as the kernel prints it: with " [module]" after it. Or NULL. */
const char *kallsyms_name(const struct kallsyms *symbols, uint64_t address, uint64_t *offset);
/* 0 if there is no such function. */
uint64_t kallsyms_address(const struct kallsyms *symbols, const char *name);
void kallsyms_release(struct kallsyms *symbols);

#endif
