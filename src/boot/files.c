// SPDX-License-Identifier: GPL-2.0-only
#include "boot/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

static int replace(const char *path, const void *content, size_t size, enum durability durability,
		   const struct stat *like)
{
	AUTO_FREE char *draft = xasprintf("%s.XXXXXX", path);
	AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);
	int error;

	if (fd < 0)
		return errno;
	if (like)
		(void)!fchown(fd, like->st_uid, like->st_gid);
	fchmod(fd, like ? like->st_mode & ACCESSPERMS : 0644);
	error = write_whole(fd, content, size);
	if (!error && ((durability == DURABLY && fsync(fd)) || rename(draft, path)))
		error = errno;
	if (error)
		unlink(draft);
	return error;
}

int file_replace(const char *path, const void *content, size_t size, enum durability durability)
{
	return replace(path, content, size, durability, NULL);
}

int file_rewrite(const char *path, const char *text)
{
	struct stat old;

	return stat(path, &old) ? errno : replace(path, text, strlen(text), DURABLY, &old);
}

static int copy_link(int from, int to, const char *name)
{
	char target[PATH_MAX] = "";

	if (readlinkat(from, name, target, sizeof(target) - 1) < 0 || symlinkat(target, to, name))
		return errno;
	return 0;
}

static int copy_entry(int from, int to, const char *name)
{
	AUTO_CLOSE int original = -1, copy = -1;
	struct stat status;
	off_t offset = 0;

	if (fstatat(from, name, &status, AT_SYMLINK_NOFOLLOW))
		return errno;
	if (S_ISLNK(status.st_mode))
		return copy_link(from, to, name);
	original = openat(from, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (original < 0)
		return errno;
	status.st_mode &= ~(S_ISUID | S_ISGID | S_IWGRP | S_IWOTH);
	if (S_ISDIR(status.st_mode)) {
		mkdirat(to, name, status.st_mode);
		copy = openat(to, name, OPEN_FOLDER);
		return copy < 0 ? errno : folder_copy(original, copy);
	}
	copy = openat(to, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode);
	if (copy < 0)
		return errno == EEXIST ? 0 : errno;
	return copy_from_offset(original, copy, &offset);
}

int folder_copy(int from, int to)
{
	struct dirent **entries = NULL;
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", from);
	int count = scandir(path, &entries, NULL, NULL), error = count < 0 ? errno : 0;

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (!error && !streq(name, ".") && !streq(name, ".."))
			error = copy_entry(from, to, name);
		free(entries[i]);
	}
	free(entries);
	return error;
}

int folder_open_exactly(const char *path)
{
	int fd = open(path, OPEN_FOLDER);
	char link[32], opened[PATH_MAX] = "";

	if (fd < 0)
		return -1;
	/* Asking afterwards leaves no moment in which to swap a part for a link. */
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (readlink(link, opened, sizeof(opened) - 1) > 0 && streq(opened, path))
		return fd;
	close(fd);
	errno = ELOOP;
	return -1;
}

bool is_in_memory(const char *path)
{
	struct statfs status;

	return !statfs(path, &status) &&
	       (status.f_type == TMPFS_MAGIC || (uint32_t)status.f_type == RAMFS_MAGIC);
}
