// SPDX-License-Identifier: GPL-2.0-only
#include "export/staging.h"

#include "record/format.h"
#include "record/result.h"
#include "symbols/symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio_ext.h>
#include <sys/stat.h>

#define BUFFER_BYTES 65536

struct staged {
	struct staged *next;
	FILE *out;
	char *path;
	char *temporary; /* NULL if it is written directly */
	char buffer[BUFFER_BYTES];
};

/* A signal handler reads these. */
static struct staged *volatile files;
static const char *volatile made_folder;

static void take_back(void)
{
	for (const struct staged *file = files; file; file = file->next)
		if (file->temporary)
			unlink(file->temporary);
	if (made_folder)
		rmdir(made_folder);
}

static void on_signal(int number)
{
	take_back();
	raise(number);
}

static void catch_signals(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGABRT };
	struct sigaction before, action = { .sa_handler = on_signal, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (!sigaction(fatal[i], NULL, &before) && before.sa_handler == SIG_DFL)
			sigaction(fatal[i], &action, NULL);
	/* The write then fails, as on a full disk. */
	signal(SIGXFSZ, SIG_IGN);
}

static char *cannot_write(const char *path)
{
	return xasprintf("cannot write %s: %s", streq(path, "-") ? "the output" : path,
			 strerror(errno));
}

char *staging_add_folder(const char *path)
{
	catch_signals();
	if (!mkdir(path, 0777))
		made_folder = path;
	return made_folder || errno == EEXIST ? NULL : cannot_write(path);
}

/* The name of a file beside this one. */
static char *beside(const char *path, const char *name)
{
	return xasprintf("%.*s%s", (int)(basename(path) - path), path, name);
}

bool belongs_to_result(const char *path)
{
	AUTO_FREE char *recording = beside(path, RECORDING_NAME);
	AUTO_FREE char *above = beside(path, "../" RECORDING_NAME);
	AUTO_FREE char *folder = beside(path, "."), *real_folder = realpath(folder, NULL);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	char magic[sizeof(CHUNK_MAGIC)] = "";

	if (pread(fd, magic, strlen(CHUNK_MAGIC), 0) > 0 && streq(magic, CHUNK_MAGIC))
		return true;
	if (real_folder && streq(basename(real_folder), BINARIES_NAME) && !access(above, F_OK))
		return true;
	return !access(recording, F_OK) &&
	       list_has(RECORDING_NAME "," SYMBOLS_NAME ",app-output.txt,control", basename(path));
}

static bool is_standard_output(const struct stat *status)
{
	struct stat own;

	return !fstat(STDOUT_FILENO, &own) && own.st_dev == status->st_dev &&
	       own.st_ino == status->st_ino;
}

/* It takes the mode of the file that it will replace, if there is one. */
static FILE *open_temporary(struct staged *file, const struct stat *replaced)
{
	mode_t mask = umask(0);
	int fd;

	umask(mask);
	if (replaced && access(file->path, W_OK))
		return NULL;
	file->temporary = beside(file->path, ".powerprof-XXXXXX");
	fd = mkostemp(file->temporary, O_CLOEXEC);
	if (fd < 0)
		return NULL;
	fchmod(fd, replaced ? replaced->st_mode & 0777 : 0666 & ~mask);
	return fdopen(fd, "w");
}

char *staging_add_file(const char *path, FILE **out)
{
	struct staged *file = xcalloc(1, sizeof(*file));
	struct stat status;
	bool exists = !stat(path, &status);

	catch_signals();
	/* A link stays a link. */
	file->path =
		(exists && S_ISREG(status.st_mode) ? realpath(path, NULL) : NULL) ?: xstrdup(path);
	file->next = files;
	files = file;
	if (belongs_to_result(file->path))
		return xasprintf("%s is part of a result, and a result is never overwritten", path);
	if (streq(path, "-") || (exists && is_standard_output(&status)))
		file->out = fdopen(dup(STDOUT_FILENO), "w");
	else if (exists && !S_ISREG(status.st_mode))
		file->out = fopen(path, "we");
	else
		file->out = open_temporary(file, exists ? &status : NULL);
	if (!file->out)
		return cannot_write(path);
	setvbuf(file->out, file->buffer, _IOFBF, sizeof(file->buffer));
	__fsetlocking(file->out, FSETLOCKING_BYCALLER);
	*out = file->out;
	return NULL;
}

char *staging_finish(char *error)
{
	for (struct staged *file = files; file; file = file->next) {
		bool failed = file->out && ferror(file->out);

		if (file->out && (fclose(file->out) || failed) && !error)
			error = cannot_write(file->path);
	}
	for (struct staged *file = files; file && !error; file = file->next)
		if (file->temporary && rename(file->temporary, file->path))
			error = cannot_write(file->path);
	if (error)
		take_back();
	made_folder = NULL;
	for (struct staged *file; (file = files); free(file)) {
		files = file->next;
		free(file->path);
		free(file->temporary);
	}
	return error;
}
