/* SPDX-License-Identifier: GPL-2.0-only */
/* Stands in for the build-id of a binary that a trace names by its path alone. */
#ifndef SDK_STAMP_H
#define SDK_STAMP_H

#include "sdk/base.h"

#include <inttypes.h>
#include <sys/stat.h>

#define STAMP_PREFIX "file-"

static inline uint64_t changed_ns(const struct stat *status)
{
	return (uint64_t)status->st_mtim.tv_sec * NS_PER_S + status->st_mtim.tv_nsec;
}

/* The caller frees it. */
static inline char *stamp_of(const struct stat *status)
{
	return xasprintf(STAMP_PREFIX "%" PRIu64 "-%" PRIu64, (uint64_t)status->st_size,
			 changed_ns(status));
}

#endif
