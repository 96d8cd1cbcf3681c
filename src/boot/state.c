// SPDX-License-Identifier: GPL-2.0-only
#include "boot/state.h"

#include "sdk/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

static const char *const outcomes_in_memory[] = { "/run/powerprof-boot.outcome",
						  "/tmp/powerprof-boot.outcome" };

bool is_android(void)
{
	return !access("/system/build.prop", F_OK);
}

char *boot_path(const char *name)
{
	return xasprintf("%s%s%s", is_android() ? ANDROID_BOOT_FOLDER : BOOT_FOLDER,
			 *name ? "/" : "", name);
}

static char *boot_id(void)
{
	return pp_read_text("/proc/sys/kernel/random/boot_id") ?: xstrdup("unknown");
}

static char *read_field(FILE *file)
{
	AUTO_FREE char *field = NULL;
	size_t capacity = 0;

	return getdelim(&field, &capacity, '\0', file) > 0 && *field ? xstrdup(field) : NULL;
}

/* A note is its text, its result and the boot's id, with a NUL between them. */
static struct note read_from(const char *path)
{
	AUTO_FCLOSE FILE *file =
		fdopen(open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), "r");
	AUTO_FREE char *then = NULL, *now = boot_id();
	struct note note = { 0 };
	struct stat status;

	if (!file || fstat(fileno(file), &status) || status.st_uid || status.st_nlink > 1)
		return note;
	note.text = read_field(file);
	note.result = read_field(file);
	then = read_field(file);
	note.of_this_boot = streq(then, now);
	return note;
}

static int write_to(const char *path, const char *text, const char *result,
		    enum durability durability)
{
	AUTO_FREE char *id = boot_id(), *content = NULL;
	int size = asprintf(&content, "%s%c%s%c%s", text, 0, result ?: "", 0, id);

	return size < 0 ? ENOMEM : file_replace(path, content, size, durability);
}

struct note note_read(const char *name)
{
	AUTO_FREE char *path = boot_path(name);

	return read_from(path);
}

void note_release(struct note *note)
{
	free(note->text);
	free(note->result);
	*note = (struct note){ 0 };
}

int note_write(const char *name, const char *text, const char *result, enum durability durability)
{
	AUTO_FREE char *path = boot_path(name);

	return write_to(path, text, result, durability);
}

int note_remove(const char *name)
{
	AUTO_FREE char *path = boot_path(name);

	return unlink(path) && errno != ENOENT ? errno : 0;
}

struct note outcome_read(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(outcomes_in_memory); i++) {
		struct note note = read_from(outcomes_in_memory[i]);

		if (note.of_this_boot)
			return note;
		note_release(&note);
	}
	return note_read(BOOT_OUTCOME);
}

void outcome_write(const char *text, const char *result)
{
	int error = note_write(BOOT_OUTCOME, text, result, DURABLY);

	for (size_t i = 0; error && i < ARRAY_SIZE(outcomes_in_memory); i++)
		error = write_to(outcomes_in_memory[i], text, result, LAZILY);
}

void outcome_remove(void)
{
	note_remove(BOOT_OUTCOME);
	for (size_t i = 0; i < ARRAY_SIZE(outcomes_in_memory); i++)
		unlink(outcomes_in_memory[i]);
}

/* A lock on the hook names its holder, dies with it, and needs no writable disk. */
static int open_hook(void)
{
	AUTO_FREE char *hook = boot_path(BOOT_HOOK);

	return open(hook, O_RDONLY | O_CLOEXEC);
}

int collector_register(void)
{
	int fd = open_hook();

	return fd < 0 || fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_RDLCK }) ? errno : 0;
}

pid_t collector_pid(void)
{
	struct flock lock = { .l_type = F_WRLCK };
	AUTO_CLOSE int fd = open_hook();
	AUTO_FREE char *status = NULL;

	/* The lock of an open file has the pid -1, which to kill() means every process. */
	if (fcntl(fd, F_GETLK, &lock) || lock.l_type == F_UNLCK || lock.l_pid <= 0)
		return 0;
	/* Anyone can lock a file that they can read. /proc may hide root from others. */
	status = pp_read_text("/proc/%d/status", lock.l_pid);
	return (status ? !!strstr(status, "\nUid:\t0\t") : !!geteuid()) ? lock.l_pid : 0;
}

char *boot_last_result(void)
{
	struct note outcome = outcome_read();
	char *result = collector_pid() ? NULL : xstrdup(outcome.result);

	note_release(&outcome);
	return result;
}
