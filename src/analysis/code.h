/* SPDX-License-Identifier: GPL-2.0-only */
/* The binaries, addresses and stacks of a recording, and their names once it is finalized. */
#ifndef ANALYSIS_CODE_H
#define ANALYSIS_CODE_H

#include "sdk/hash.h"

#include <powerprof/record.h>

struct module {
	uint64_t key;
	enum pp_module_kind kind;
	char *path, *build_id;
	char *trouble; /* why it could not be identified */
	char *unnamed; /* what its code without a symbol goes by */
	enum pp_module_detail detail;
	enum pp_module_base base;
	UT_hash_handle hh;
};

struct place {
	char *function, *file; /* either may be NULL */
	unsigned int line;
};

struct site {
	uint64_t key;
	struct module *module; /* NULL for a remark, such as PP_STACK_BROKEN */
	uint64_t address;
	char *name;
	struct place *places; /* the innermost inlined function first */
	size_t place_count;
	uint32_t first_stack; /* of those that end in it; or 0 */
	UT_hash_handle hh;
};

struct code {
	struct module *modules;
	struct site *sites;
	struct stack_page *stacks;
	size_t named_sites; /* how many there were when it was last finalized, on disk or in memory
			     */
};

struct frame {
	const struct site *site;
	const char *function, *module;
	const char *symbol; /* the function that it was inlined into, or itself */
	const char *file;   /* NULL without debug information */
	unsigned int line;
};

/* Ignores records of other kinds. */
void code_add(struct code *code, const struct pp_record *record);
void code_release(struct code *code);

static inline void places_free(struct place *places, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		free(places[i].function);
		free(places[i].file);
	}
	free(places);
}

/* The innermost first; at least one, unless "stack" is 0. The caller frees them. */
size_t code_frames(const struct code *code, uint32_t stack, struct frame **frames);
/* One stack for all that end at the same site as this one. */
uint32_t code_stand_in(const struct code *code, uint32_t stack);
/* "file:line", or what is known in its place. The caller frees it. */
char *frame_source_line(const struct frame *frame);
/* The functions, the outermost first, with semicolons between. The caller frees it. */
char *frames_text(const struct frame *frames, size_t count, bool with_lines);

#endif
