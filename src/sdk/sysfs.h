/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading the kernel's one-value files. Failures are a negative errno. */
#ifndef SDK_SYSFS_H
#define SDK_SYSFS_H

#include "sdk/base.h"

#include <glob.h>

/* The file's text without trailing white space, or NULL with errno set. The caller frees it. */
char *pp_read_text(const char *path_format, ...) PRINTF_LIKE(1);
/* A file that holds anything but one decimal number gives -EINVAL. */
int pp_read_number(int64_t *value, const char *path_format, ...) PRINTF_LIKE(2);
/* The number, or "fallback" if there is none. */
int64_t pp_number_or(int64_t fallback, const char *path_format, ...) PRINTF_LIKE(2);
int pp_parse_number(const char *text, int64_t *value);

/* Matches in natural order: hwmon2 before hwmon10. Release with globfree(). */
void pp_glob(glob_t *found, const char *pattern_format, ...) PRINTF_LIKE(2);

/* A file that is read again and again. It stays open while descriptors are plentiful. */
struct pp_polled {
	char *path;
	int fd;
};

int pp_polled_open(struct pp_polled *file, const char *path_format, ...) PRINTF_LIKE(2);
/* Returns the length of the text, which ends in a NUL. */
ssize_t pp_polled_read(struct pp_polled *file, char *text, size_t size);
ssize_t pp_polled_read_at(struct pp_polled *file, void *data, size_t size, off_t offset);
int pp_polled_number(struct pp_polled *file, int64_t *value);
/* Accepts a zeroed one. */
void pp_polled_close(struct pp_polled *file);

#endif
