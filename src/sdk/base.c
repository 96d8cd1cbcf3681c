// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/base.h"

#include <err.h>
#include <stdarg.h>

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
