// SPDX-License-Identifier: GPL-2.0-only
#include "spaces.h"

#include "sdk/sysfs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>

#define DELETED " (deleted)"
#define JIT_RETRY (100 * NS_PER_MS)

struct mapping *space_mapping_at(const struct space *space, uint64_t address)
{
	struct mapping *mapping =
		last_at_most(space->mappings, space->count, sizeof(*mapping), address);

	return mapping && address < mapping->end ? mapping : NULL;
}

/* Leaves of the old mappings what lies outside the new one. */
static void insert(struct space *space, const struct mapping *new)
{
	AUTO_FREE struct mapping *old = space->mappings;
	size_t old_count = space->count, at = 0;

	space->mappings = xcalloc(old_count + 2, sizeof(*old));
	for (size_t i = 0; i < old_count && old[i].start < new->start; i++) {
		space->mappings[at] = old[i];
		space->mappings[at++].end = MIN(old[i].end, new->start);
	}
	space->mappings[at++] = *new;
	for (size_t i = 0; i < old_count; i++) {
		uint64_t cut = new->end - MIN(new->end, old[i].start);

		if (old[i].end <= new->end)
			continue;
		old[i].start += cut;
		old[i].offset += cut;
		space->mappings[at++] = old[i];
	}
	space->count = at;
}

struct mapping *spaces_map(struct spaces *spaces, struct space *space, struct mapping like,
			   const char *path, uint64_t inode)
{
	const char *deleted = strstr(path, DELETED);
	AUTO_FREE char *name = xasprintf("%.*s", (int)(deleted ? deleted - path : PATH_MAX), path);
	bool is_file = streq(name, "[vdso]") ||
		       (inode && *name == '/' && !starts_with(name, "//anon") &&
			!starts_with(name, "/dev/zero") && !starts_with(name, "/memfd:"));

	like.binary = is_file ? binary_find(&spaces->binaries, PP_MODULE_FILE, name, inode)
			      : binary_find(&spaces->binaries, PP_MODULE_JIT, "[jit]", 0);
	insert(space, &like);
	return space_mapping_at(space, like.start);
}

static struct space *add_space(struct spaces *spaces, int pid)
{
	struct space *space = xcalloc(1, sizeof(*space));

	spaces_end(spaces, pid);
	space->key = pid;
	hash_add(spaces->by_pid, space);
	return space;
}

struct space *spaces_get(struct spaces *spaces, int pid, int tid)
{
	AUTO_FREE char *maps = NULL;
	struct space *space;
	char *line;

	hash_find(spaces->by_pid, &pid, space);
	if (space)
		return space;
	space = add_space(spaces, pid);
	maps = pp_read_text("/proc/%d/maps", tid);
	for (char *rest = maps; (line = strsep(&rest, "\n"));) {
		struct mapping mapping = { 0 };
		uint64_t inode;
		char access[5];
		int path = 0;

		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
			   &mapping.start, &mapping.end, access, &mapping.offset, &inode,
			   &path) == 5 &&
		    access[2] == 'x')
			spaces_map(spaces, space, mapping, line + path, inode);
	}
	return space;
}

void spaces_begin(struct spaces *spaces, int pid, int parent)
{
	const struct space *original = parent ? spaces_get(spaces, parent, parent) : NULL;
	struct space *space = add_space(spaces, pid);

	if (!original || !original->count)
		return;
	space->count = original->count;
	space->mappings = xcalloc(space->count, sizeof(*space->mappings));
	memcpy(space->mappings, original->mappings, space->count * sizeof(*space->mappings));
}

static void free_space(struct space *space)
{
	for (size_t i = 0; i < space->jit_count; i++)
		free(space->jit_symbols[i].name);
	free(space->jit_symbols);
	close_stream(&space->jit_map);
	free(space->mappings);
	free(space);
}

void spaces_end(struct spaces *spaces, int pid)
{
	struct space *space;

	hash_find(spaces->by_pid, &pid, space);
	if (!space)
		return;
	HASH_DEL(spaces->by_pid, space);
	free_space(space);
}

void spaces_release(struct spaces *spaces)
{
	hash_release(spaces->by_pid, free_space);
	binaries_release(&spaces->binaries);
}

/* In a container, the file has the pid that the process sees. One that has ended has only ours. */
static FILE *open_jit_map(int pid)
{
	AUTO_FREE char *status = pp_read_text("/proc/%d/status", pid);
	AUTO_FREE char *root = xasprintf("/proc/%d/root", pid), *path = NULL;
	char *pids = status && !access(root, F_OK) ? strstr(status, "\nNSpid:\t") : NULL;
	struct stat file;
	int fd;

	if (pids)
		*strchrnul(++pids, '\n') = '\0';
	path = pids ? xasprintf("%s/tmp/perf-%s.map", root, strrchr(pids, '\t') + 1)
		    : xasprintf("/tmp/perf-%d.map", pid);
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd >= 0 && !fstat(fd, &file) && S_ISREG(file.st_mode))
		return fdopen(fd, "r");
	close_descriptor(&fd);
	return NULL;
}

/* The file only grows, in lines of "START SIZE NAME". */
static void read_jit_map(struct space *space)
{
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;
	ssize_t length;

	if (!space->jit_map && now_ns() >= space->jit_retry) {
		space->jit_retry = now_ns() + JIT_RETRY;
		space->jit_map = open_jit_map(space->key);
	}
	while (space->jit_map && (length = getline(&line, &capacity, space->jit_map)) > 0) {
		char *name;
		uint64_t start = strtoull(line, &name, 16), size = strtoull(name, &name, 16);

		if (line[length - 1] != '\n') {
			fseek(space->jit_map, -length, SEEK_CUR);
			break;
		}
		line[length - 1] = '\0';
		*APPEND(space->jit_symbols, space->jit_count) =
			(struct jit_symbol){ start, start + size,
					     xstrdup(name + strspn(name, " \t")) };
	}
	if (space->jit_map)
		clearerr(space->jit_map);
}

const struct jit_symbol *space_jit_symbol_at(struct space *space, uint64_t address)
{
	read_jit_map(space);
	/* The newest first, as a JIT uses its memory again. */
	for (size_t i = space->jit_count; i--;)
		if (space->jit_symbols[i].start <= address && address < space->jit_symbols[i].end)
			return &space->jit_symbols[i];
	return NULL;
}
