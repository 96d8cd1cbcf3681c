// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/sysfs.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>

/* Left for the recording, the control socket and files that are opened for one read. */
#define SPARE_DESCRIPTORS 64

#define FORMAT_PATH(path, format)                            \
	do {                                                 \
		va_list args;                                \
		va_start(args, format);                      \
		vsnprintf(path, sizeof(path), format, args); \
		va_end(args);                                \
	} while (0)

char *pp_read_text(const char *path_format, ...)
{
	char path[PATH_MAX], *text = NULL;
	size_t capacity = 0;
	ssize_t length;
	FILE *file;
	int error;

	FORMAT_PATH(path, path_format);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	errno = ENODATA;
	length = getdelim(&text, &capacity, '\0', file);
	error = errno;
	fclose(file);
	if (length < 0) {
		free(text);
		errno = error;
		return NULL;
	}
	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text;
}

int pp_parse_number(const char *text, int64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoll(text, &end, 10);
	return errno || end == text || end[strspn(end, " \n")] ? -EINVAL : 0;
}

int pp_read_number(int64_t *value, const char *path_format, ...)
{
	AUTO_FREE char *text = NULL;
	char path[PATH_MAX];

	FORMAT_PATH(path, path_format);
	text = pp_read_text("%s", path);
	*value = 0;
	return text ? pp_parse_number(text, value) : -errno;
}

int64_t pp_number_or(int64_t fallback, const char *path_format, ...)
{
	char path[PATH_MAX];
	int64_t value;

	FORMAT_PATH(path, path_format);
	return pp_read_number(&value, "%s", path) ? fallback : value;
}

static int compare_naturally(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

void pp_glob(glob_t *found, const char *pattern_format, ...)
{
	char pattern[PATH_MAX];

	FORMAT_PATH(pattern, pattern_format);
	*found = (glob_t){ 0 };
	if (!glob(pattern, GLOB_NOSORT | GLOB_BRACE, NULL, found))
		qsort(found->gl_pathv, found->gl_pathc, sizeof(char *), compare_naturally);
}

int pp_polled_open(struct pp_polled *file, const char *path_format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, path_format);
	*file = (struct pp_polled){ .fd = open(path, O_RDONLY | O_CLOEXEC) };
	if (file->fd < 0)
		return -errno;
	file->path = xstrdup(path);
	if (file->fd >= getdtablesize() - SPARE_DESCRIPTORS) {
		close(file->fd);
		file->fd = -1;
	}
	return 0;
}

ssize_t pp_polled_read_at(struct pp_polled *file, void *data, size_t size, off_t offset)
{
	AUTO_CLOSE int fd = -1;
	ssize_t length;

	if (!file->path)
		return -ENOENT;
	if (file->fd >= 0) {
		length = pread(file->fd, data, size, offset);
		if (length >= 0 || errno != ENODEV)
			return length < 0 ? -errno : length;
		/* The device went away. If it comes back, it has a new file. */
		close(file->fd);
		file->fd = -1;
	}
	fd = open(file->path, O_RDONLY | O_CLOEXEC);
	length = fd < 0 ? -1 : pread(fd, data, size, offset);
	return length < 0 ? -errno : length;
}

ssize_t pp_polled_read(struct pp_polled *file, char *text, size_t size)
{
	ssize_t length = pp_polled_read_at(file, text, size - 1, 0);

	text[MAX(length, 0)] = '\0';
	return length;
}

int pp_polled_number(struct pp_polled *file, int64_t *value)
{
	char text[32];
	ssize_t length = pp_polled_read(file, text, sizeof(text));

	*value = 0;
	return length < 0 ? (int)length : pp_parse_number(text, value);
}

void pp_polled_close(struct pp_polled *file)
{
	if (file->path && file->fd >= 0)
		close(file->fd);
	free(file->path);
	file->path = NULL;
}
