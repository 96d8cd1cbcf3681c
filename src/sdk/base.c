// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/base.h"

#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <sys/sendfile.h>

static void *checked(void *pointer)
{
	if (!pointer)
		errx(EXIT_FAILURE, "out of memory");
	return pointer;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(MAX(count, 1), size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, MAX(count, 1), size));
}

char *xstrdup(const char *text)
{
	return text ? checked(strdup(text)) : NULL;
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return checked(text);
}

void set_text(char **field, const char *text)
{
	char *copy = xstrdup(text);

	free(*field);
	*field = copy;
}

void append_text(char **field, const char *separator, const char *text)
{
	char *joined = *field ? xasprintf("%s%s%s", *field, separator, text) : xstrdup(text);

	free(*field);
	*field = joined;
}

bool list_has(const char *list, const char *word)
{
	while (list && *list) {
		size_t length = strcspn(list, ",");

		if (length == strlen(word) && !strncmp(list, word, length))
			return true;
		list += length + (list[length] == ',');
	}
	return false;
}

void *array_grown(void *array, size_t count, size_t size)
{
	/* The capacity is the next power of two, so it need not be stored. */
	if (powerof2(count))
		array = xreallocarray(array, count * 2, size);
	memset((char *)array + count * size, 0, size);
	return array;
}

static int compare_first(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

void sort_by_first(void *array, size_t count, size_t size)
{
	if (count)
		qsort(array, count, size, compare_first);
}

void *last_at_most(const void *array, size_t count, size_t size, uint64_t value)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (*(const uint64_t *)((const char *)array + middle * size) <= value)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? (char *)array + (low - 1) * size : NULL;
}

int write_whole(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written =
			TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, size - done));

		if (written < 0)
			return errno;
		done += written;
	}
	return 0;
}

int copy_from_offset(int from, int to, off_t *offset)
{
	ssize_t copied;

	if (lseek(to, *offset, SEEK_SET) < 0)
		return errno;
	do
		copied = sendfile(to, from, offset, INT32_MAX);
	while (copied > 0);
	return copied ? errno : 0;
}
