/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that processes run. Each is held open, so that it may be deleted meanwhile. */
#ifndef HOTSPOTS_BINARIES_H
#define HOTSPOTS_BINARIES_H

#include "sdk/hash.h"

#include <elfutils/libdw.h>
#include <powerprof/plugin.h>
#include <sys/stat.h>

struct binary {
	char *path;
	uint64_t inode;
	enum pp_module_kind kind;
	uint64_t id; /* 0 until a stack passes through it */
	bool tried;
	int fd;
	struct stat status;
	Elf *elf;
	Dwarf *debug;
	Dwarf_CFI *frames[2]; /* .eh_frame, and .debug_frame once that has not been enough */
	bool tried_debug;
	char *build_id;
	struct binary *older; /* an earlier file of this path */
	UT_hash_handle hh;
};

struct mapping {
	uint64_t start, end, offset;
	uint64_t since; /* on the calendar; 0 if it was there before we looked */
	uint64_t bias;	/* an address less this is the file's own; set with "resolved" */
	bool resolved;
	struct binary *binary;
};

/* Something that code runs in, which is not opened yet. */
struct binary *binary_find(struct binary **all, enum pp_module_kind kind, const char *path,
			   uint64_t inode);
/* Opens the file behind a mapping of thread "tid", if it can still be had, and sets the bias. */
void binary_resolve(struct mapping *mapping, int tid);
/* The rules for unwinding at an address, or NULL. The caller frees them. */
Dwarf_Frame *binary_frame_at(struct binary *binary, uint64_t address);
/* Copies those that finalizing would not find into the result. */
void binaries_keep(struct binary *all, struct pp_host *host);
void binaries_release(struct binary **all);

#endif
