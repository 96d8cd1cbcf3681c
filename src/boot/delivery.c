// SPDX-License-Identifier: GPL-2.0-only
#include "boot/delivery.h"

#include "boot/files.h"
#include "record/format.h"
#include "record/result.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>

/* A result smaller than this stays whole in memory, and can still go elsewhere if a disk fails. */
#define KEPT_BYTES (4 << 20)

static const struct user root;

/* As root, since the owner's groups cannot be looked up this early. */
static int open_destination(const struct delivery *delivery)
{
	int fd = folder_open_exactly(delivery->path);
	struct stat status;

	if (fd < 0 ||
	    (!fstat(fd, &status) && (!status.st_uid || status.st_uid == delivery->owner.uid)))
		return fd;
	close(fd);
	errno = EPERM;
	return -1;
}

static int try_writing(const struct delivery *delivery)
{
	AUTO_CLOSE int folder = open_destination(delivery);
	int error;

	if (folder < 0)
		return errno;
	user_act_as(&delivery->owner);
	error = unlinkat(folder, RECORDING_NAME, 0) ? errno : 0;
	user_act_as(&root);
	return error;
}

char *delivery_reserve(struct delivery *delivery, const char *pattern, const char *type)
{
	struct delivery fresh = { .owner = delivery->owner };
	struct result result;
	char *message = NULL;
	AUTO_CLOSE int recording =
		result_create(&result, pattern, type, fresh.owner.uid, fresh.owner.gid, &message);
	int error;

	if (!message) {
		fresh.path = realpath(result.path, NULL);
		error = fresh.path ? try_writing(&fresh) : errno;
		if (error) {
			message = xasprintf("user %u cannot have the result in %s: %s",
					    fresh.owner.uid, result.path, strerror(error));
			result_remove(&result);
			free(fresh.path);
		} else {
			free(delivery->path);
			*delivery = fresh;
		}
	}
	result_release(&result);
	return message;
}

void delivery_cancel(const char *path)
{
	AUTO_FREE char *copy = xstrdup(path);
	AUTO_CLOSE int parent = folder_open_exactly(dirname(copy));

	unlinkat(parent, strrchr(path, '/') + 1, AT_REMOVEDIR);
}

static int append_recording(struct delivery *delivery, int from, int folder)
{
	AUTO_CLOSE int to = openat(folder, RECORDING_NAME,
				   O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC |
					   (delivery->recording ? 0 : O_CREAT | O_EXCL),
				   0600);
	struct stat status;

	if (to < 0 || fstat(to, &status))
		return errno;
	delivery->recording = delivery->recording ?: status.st_ino;
	if (status.st_ino != delivery->recording || status.st_size != delivery->sent)
		return ESTALE;
	return copy_from_offset(from, to, &delivery->sent);
}

static int deliver(struct delivery *delivery, int staged, bool is_last)
{
	AUTO_CLOSE int from = openat(staged, RECORDING_NAME, O_RDWR | O_CLOEXEC);
	AUTO_CLOSE int folder = from < 0 ? -1 : open_destination(delivery);
	int error;

	if (folder < 0)
		return errno;
	user_act_as(&delivery->owner);
	error = append_recording(delivery, from, folder);
	if (!error && is_last)
		error = folder_copy(staged, folder) ?: syncfs(folder) ? errno : 0;
	user_act_as(&root);
	if (!error && delivery->sent - delivery->freed > KEPT_BYTES &&
	    !fallocate(from, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, delivery->sent))
		delivery->freed = delivery->sent;
	return error;
}

int delivery_update(struct delivery *delivery, int staged)
{
	return deliver(delivery, staged, false);
}

int delivery_finish(struct delivery *delivery, int staged)
{
	return deliver(delivery, staged, true);
}
