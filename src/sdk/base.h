/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory, time and small macros. Running out of memory ends the program. */
#ifndef SDK_BASE_H
#define SDK_BASE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) \
	((type *)((char *)(pointer) - __builtin_offsetof(type, member)))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL
#define BYTES_PER_MB 1000000

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
/* NULL stays NULL. */
char *xstrdup(const char *text);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
/* Replaces *field with a copy of "text". */
void set_text(char **field, const char *text);
/* Adds "text" to the list in *field, after "separator" unless it is the first. */
void append_text(char **field, const char *separator, const char *text);
/* Whether "word" is one of the comma-separated "list", which may be NULL. */
bool list_has(const char *list, const char *word);

void *array_grown(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* Adds a zeroed element to an array that grows only this way, and points to it. */
#define APPEND(array, count) \
	((array) = array_grown(array, count, sizeof(*(array))), &(array)[(count)++])

/* For arrays of structures that start with a uint64_t, such as an address or a time. */
void sort_by_first(void *array, size_t count, size_t size);
/* In a sorted one, the last element whose first field is at most "value"; or NULL. */
void *last_at_most(const void *array, size_t count, size_t size, uint64_t value);

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

static inline void close_descriptor(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline void close_stream(FILE **stream)
{
	if (*stream)
		fclose(*stream);
}

#define AUTO_FREE __attribute__((cleanup(free_pointer)))
#define AUTO_CLOSE __attribute__((cleanup(close_descriptor)))
#define AUTO_FCLOSE __attribute__((cleanup(close_stream)))

static inline bool streq(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static inline uint64_t now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

/* What to add to a monotonic time for the calendar's. */
static inline uint64_t calendar_offset_ns(void)
{
	return clock_ns(CLOCK_REALTIME) - now_ns();
}

static inline uint64_t cpu_ns_of(const struct rusage *usage)
{
	return (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * NS_PER_S +
	       (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * NS_PER_US;
}

/* For how long the machine has been suspended since it booted. */
static inline uint64_t suspended_ns(void)
{
	/* In this order, a delay between the two reads can only make it look shorter. */
	uint64_t boottime = clock_ns(CLOCK_BOOTTIME), monotonic = now_ns();

	return boottime - MIN(monotonic, boottime);
}

/* Unknown if there is no whole. */
static inline double ratio(double part, double whole)
{
	return whole > 0 ? part / whole : NAN;
}

static inline double to_seconds(uint64_t ns)
{
	return (double)ns / (double)NS_PER_S;
}

/* These return 0, or the errno that they also leave set. */
int write_whole(int fd, const void *bytes, size_t size);
/* To the same place in "to", up to the end of "from". It advances *offset. */
int copy_from_offset(int from, int to, off_t *offset);

#endif
