/* SPDX-License-Identifier: GPL-2.0-only */
/* The code that perf sampled: raw call chains as they are read, and stacks as they are replayed. */
#ifndef IMPORT_PERF_CODE_H
#define IMPORT_PERF_CODE_H

#include "import/layouts.h"

struct replay;

enum code_mode {
	CODE_USER,
	CODE_KERNEL,
	CODE_ELSEWHERE, /* a guest or the hypervisor */
};

struct mapped {
	uint64_t start, end, offset;
	uint32_t file;
};

struct mapped_file {
	const char *path, *build_id; /* both are interned */
	uint64_t inode;
	enum pp_module_kind kind;
	uint32_t module; /* 0 until it has been recorded */
};

struct perf_code {
	struct draft *draft;
	/* It has the kernel's symbols. */
	struct layouts layouts;
	struct mapped *mappings;
	size_t mapping_count;
	struct pairs file_ids; /* by path, and inode or build-id */
	struct mapped_file *files;
	size_t file_count;
	struct pairs build_ids; /* by path */
	/* Where the kernel was, by the symbol "_text" or "_stext". */
	struct mapped_file kernel;
	uint64_t kernel_start;
	enum pp_module_base kernel_base;
	bool is_this_host, is_this_release;
	double usual_period;

	/* The replay's. */
	struct pairs processes; /* by pid: its place in "spaces", plus 1 */
	struct space **spaces;
	size_t space_count;
	uint32_t module_count;
	struct pairs sites, stacks, slept;
	uint32_t forgotten_stacks;
	uint32_t stack; /* of the frames so far */
};

struct perf_code *perf_code_new(struct draft *draft);
void perf_code_free(struct perf_code *code);

/* "build_id" is raw, or no text. */
void perf_code_map(struct perf_code *code, uint64_t time, uint32_t pid, struct mapped mapped,
		   struct bytes path, uint64_t inode, struct bytes build_id);
void perf_code_map_kernel(struct perf_code *code, uint64_t time, struct mapped mapped,
			  struct bytes path, struct bytes build_id);
void perf_code_add_build_id(struct perf_code *code, struct bytes path, struct bytes build_id);
/* Finds out whether the running kernel's symbols are those of the file. */
void perf_code_match_kernel(struct perf_code *code);
/*
 * Adds an EVENT_SAMPLE or, if it has user code, an EVENT_SLEPT, after its frames. "entries" are as
 * perf has them. Without any, the chain is "ip" alone.
 */
void perf_code_add_chain(struct perf_code *code, struct event event, struct bytes entries,
			 uint64_t ip, enum code_mode mode);
/* A build-id, or what stands for one; or NULL. */
const char *perf_code_identity(struct perf_code *code, const struct mapped_file *file);

/* perf_stacks.c */
void perf_code_take(struct replay *replay, const struct event *event, uint64_t time);
void perf_stacks_release(struct perf_code *code);

#endif
