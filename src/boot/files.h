/* SPDX-License-Identifier: GPL-2.0-only */
/* Changing files that a boot depends on, and copying results. Each returns 0, or an errno. */
#ifndef BOOT_FILES_H
#define BOOT_FILES_H

#include "collect/files.h"

enum durability {
	LAZILY,	 /* waiting for a busy disk would cost records */
	DURABLY, /* a power cut leaves the old content or the new */
};

/* In one step, with a file of our own that is for all to read. */
int file_replace(const char *path, const void *content, size_t size, enum durability durability);
/* The same, durably, but the file keeps its owner and its mode. */
int file_rewrite(const char *path, const char *text);
/* Copies what "to" lacks, and follows no link in either folder. */
int folder_copy(int from, int to);
/* Opens an absolute path only if no part of it is a link. Returns -1 with errno. */
int folder_open_exactly(const char *path);
/* Whether it is gone after a reboot. */
bool is_in_memory(const char *path);

#endif
