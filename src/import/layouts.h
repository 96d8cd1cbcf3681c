/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints in the kernel's binary form, as trace.dat and perf.data both hold them. */
#ifndef IMPORT_LAYOUTS_H
#define IMPORT_LAYOUTS_H

#include "import/hits.h"
#include "sdk/kallsyms.h"

struct layouts {
	struct draft *draft;
	bool is_big_endian, has_formats;
	uint8_t *by_type; /* its place in "used", plus 1 */
	struct layout *used;
	size_t used_count;

	/* Where the names of functions come from, when the first is needed. */
	char *kallsyms_text;
	bool is_this_kernel, has_read_symbols;
	/* A symbol and where it was, as the kernel is elsewhere after each boot. */
	const char *anchor;
	uint64_t anchor_address, relocation;
	struct kallsyms symbols;
	struct pairs pointers; /* by address: the text there, or the function's name */
};

void layouts_release(struct layouts *layouts);
/* A "format" file of tracefs. */
void layouts_add_format(struct layouts *layouts, struct bytes format);
/* The "printk_formats" file of tracefs. */
void layouts_add_strings(struct layouts *layouts, struct bytes strings);
void layouts_add_kallsyms(struct layouts *layouts, struct bytes kallsyms);
/* The kernel function around an address, or NULL. */
const char *layouts_function(struct layouts *layouts, uint64_t address, uint64_t *offset);
/* Whether it is a tracepoint that is used. If so, it fills in all but the hit's time and CPU. */
bool layouts_decode(struct layouts *layouts, struct bytes raw, struct hit *hit);

#endif
