/* SPDX-License-Identifier: GPL-2.0-only */
/* Which code each process has where, kept current from perf's records. */
#ifndef HOTSPOTS_SPACES_H
#define HOTSPOTS_SPACES_H

#include "binaries.h"

struct jit_symbol {
	uint64_t start, end;
	char *name;
};

struct space {
	int key;		  /* the pid */
	struct mapping *mappings; /* by address, without overlaps */
	size_t count;
	struct jit_symbol *jit_symbols; /* in the order of the process's perf map */
	size_t jit_count;
	FILE *jit_map;
	uint64_t jit_retry; /* when to look for that file again */
	UT_hash_handle hh;
};

struct spaces {
	struct space *by_pid;
	struct binary *binaries;
};

/* One that is not known yet is read from /proc. */
struct space *spaces_get(struct spaces *spaces, int pid, int tid);
/* "like" has no binary yet. */
struct mapping *spaces_map(struct spaces *spaces, struct space *space, struct mapping like,
			   const char *path, uint64_t inode);
/* Starts a process anew: as a copy of "parent" after a fork, or empty if that is 0. */
void spaces_begin(struct spaces *spaces, int pid, int parent);
void spaces_end(struct spaces *spaces, int pid);
void spaces_release(struct spaces *spaces);

struct mapping *space_mapping_at(const struct space *space, uint64_t address);
/* From /tmp/perf-PID.map, as the process sees it; or NULL. */
const struct jit_symbol *space_jit_symbol_at(struct space *space, uint64_t address);

#endif
