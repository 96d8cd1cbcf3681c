// SPDX-License-Identifier: GPL-2.0-only
#include "record/result.h"

#include "record/format.h"
#include "sdk/sysfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>

/* A single "@" is an ordinary character, as in user@host. */
#define NUMBER_MARK "@@"

static char *replace_all(const char *text, const char *from, const char *to)
{
	const char *at = strstr(text, from);
	AUTO_FREE char *rest = at ? replace_all(at + strlen(from), from, to) : NULL;

	return at ? xasprintf("%.*s%s%s", (int)(at - text), text, to, rest) : xstrdup(text);
}

static char *fill_names(const char *pattern, const char *type, const char *host)
{
	AUTO_FREE char *typed = replace_all(pattern, "{at}", type);

	return replace_all(typed, "{host}", host);
}

static char *escape_glob(const char *text)
{
	char *escaped = xcalloc(2 * strlen(text) + 1, 1), *at = escaped;

	for (; *text; text++) {
		if (strchr("\\*?[{},", *text))
			*at++ = '\\';
		*at++ = *text;
	}
	return escaped;
}

static char *with_number(const char *pattern, const char *number)
{
	const char *mark = strstr(pattern, NUMBER_MARK);

	if (!mark)
		return xstrdup(pattern);
	return xasprintf("%.*s%s%s", (int)(mark - pattern), pattern, number,
			 mark + strspn(mark, "@"));
}

/* One past the highest in use, so that the newest result always has the highest number. */
static unsigned long next_number(const char *pattern, size_t prefix)
{
	AUTO_FREE char *escaped = escape_glob(pattern), *any = with_number(escaped, "[0-9]*");
	const char *suffix = pattern + prefix + strspn(pattern + prefix, "@");
	unsigned long next = 0;
	glob_t found;

	pp_glob(&found, "%s", any);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *end;
		unsigned long number = strtoul(found.gl_pathv[i] + prefix, &end, 10);

		if (streq(end, suffix))
			next = MAX(next, number + 1);
	}
	globfree(&found);
	return next;
}

/* Sets the path, and returns 0 or the errno of mkdir(). */
static int make_folder(struct result *result, const char *pattern)
{
	const char *mark = strstr(pattern, NUMBER_MARK);
	unsigned long number = mark ? next_number(pattern, mark - pattern) : 0;

	/* Another collection may take the number first. */
	for (;; number++) {
		AUTO_FREE char *digits =
			xasprintf("%0*lu", mark ? (int)strspn(mark, "@") : 0, number);

		free(result->path);
		result->path = with_number(pattern, digits);
		result->made_folder = !mkdir(result->path, 0700);
		if (result->made_folder || errno != EEXIST || !mark)
			return result->made_folder ? 0 : errno;
	}
}

/* Returns 0, ENOTEMPTY, or why it cannot tell. */
static int check_empty(int folder)
{
	int copy = fcntl(folder, F_DUPFD_CLOEXEC, 0), entries = 0;
	DIR *listing = copy < 0 ? NULL : fdopendir(copy);

	if (!listing)
		return errno;
	while (entries <= 2 && readdir(listing))
		entries++;
	closedir(listing);
	return entries <= 2 ? 0 : ENOTEMPTY;
}

/* Like the kernel with files in /tmp: whoever put it there could swap what we write into it. */
static bool is_planted(int folder, uid_t owner)
{
	struct stat own, parent;

	return !fstat(folder, &own) && !fstatat(folder, "..", &parent, 0) &&
	       (parent.st_mode & S_ISVTX) && (parent.st_mode & S_IWOTH) && own.st_uid != owner &&
	       own.st_uid != geteuid() && own.st_uid != parent.st_uid;
}

/* These fail on file systems without owners or modes, where nothing more can be done. */
static void make_private(const struct result *result, int recording, uid_t owner, gid_t group)
{
	struct stat folder;

	/* An empty /tmp serves others too, and closing root's folder would shut the owner out. */
	if (result->made_folder || (!fstat(result->folder, &folder) && folder.st_uid == owner &&
				    !(folder.st_mode & S_ISVTX)))
		fchmod(result->folder, 0700);
	if (!fchown(recording, owner, group) && result->made_folder)
		(void)!fchown(result->folder, owner, group);
}

int result_create(struct result *result, const char *pattern, const char *type, uid_t owner,
		  gid_t group, char **error)
{
	AUTO_FREE char *named = NULL;
	struct utsname machine;
	int failure, fd = -1;

	uname(&machine);
	named = fill_names(pattern ?: DEFAULT_RESULT_PATTERN, type, machine.nodename);
	for (size_t end = strlen(named); end > 1 && named[end - 1] == '/';)
		named[--end] = '\0';
	*result = (struct result){ .folder = -1 };
	failure = make_folder(result, named);
	if (failure && failure != EEXIST)
		goto failed;

	/* From here on, only through the descriptor: the name could be swapped for a link. */
	result->folder = open(result->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	failure = result->folder < 0 ? errno : check_empty(result->folder);
	if (failure == ENOTEMPTY || failure == ENOTDIR || failure == ELOOP) {
		*error = xasprintf("%s already exists, and a result is never overwritten; "
				   "give -r another name, or one with @@@ for a number",
				   result->path);
		return -1;
	}
	if (failure)
		goto failed;
	if (!result->made_folder && is_planted(result->folder, owner)) {
		*error = xasprintf("%s is another user's folder; give -r another name",
				   result->path);
		return -1;
	}
	fd = openat(result->folder, RECORDING_NAME, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	failure = errno;
	if (fd < 0)
		goto failed;

	flock(fd, LOCK_EX);
	make_private(result, fd, owner, group);
	return fd;

failed:
	*error = xasprintf("cannot create the result %s: %s", result->path, strerror(failure));
	if (result->made_folder)
		rmdir(result->path);
	return -1;
}

void result_hand_over(int folder, int fd)
{
	struct stat status;

	if (!fstatat(folder, RECORDING_NAME, &status, AT_SYMLINK_NOFOLLOW) ||
	    !fstat(folder, &status))
		(void)!fchown(fd, status.st_uid, status.st_gid);
}

bool result_is_deleted(const struct result *result, int recording)
{
	struct stat open, named;

	/* A folder that may no longer be searched still has it. */
	if (fstatat(result->folder, RECORDING_NAME, &named, AT_SYMLINK_NOFOLLOW))
		return errno == ENOENT || errno == ESTALE;
	return !fstat(recording, &open) && open.st_ino != named.st_ino;
}

char *result_restore(struct result *result, int recording, uid_t owner, gid_t group)
{
	struct result again;
	char *error = NULL;
	AUTO_CLOSE int fd = result_create(&again, result->path, "", owner, group, &error);

	if (!error &&
	    (copy_from_offset(recording, fd, &(off_t){ 0 }) || dup3(fd, recording, O_CLOEXEC) < 0 ||
	     dup3(again.folder, result->folder, O_CLOEXEC) < 0))
		error = xasprintf("cannot write to %s: %s", again.path, strerror(errno));
	if (!error)
		set_text(&result->path, again.path);
	result_release(&again);
	return error;
}

int result_keep_binary(const struct result *result, const char *name, int fd)
{
	AUTO_CLOSE int folder = -1, copy = -1;

	mkdirat(result->folder, BINARIES_NAME, 0700);
	folder = openat(result->folder, BINARIES_NAME,
			O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	copy = openat(folder, basename(name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (copy < 0)
		return errno == EEXIST ? 0 : errno;
	result_hand_over(result->folder, folder);
	result_hand_over(result->folder, copy);
	if (!copy_from_offset(fd, copy, &(off_t){ 0 }))
		return 0;
	unlinkat(folder, basename(name), 0);
	return EIO;
}

void result_remove(struct result *result)
{
	unlinkat(result->folder, RECORDING_NAME, 0);
	if (result->made_folder)
		rmdir(result->path);
}

void result_release(struct result *result)
{
	if (result->path)
		close_descriptor(&result->folder);
	free(result->path);
	result->path = NULL;
}

static char *newest_matching(const char *pattern)
{
	const char *newest = NULL;
	double newest_time = 0;
	char *folder = NULL;
	glob_t found;

	pp_glob(&found, "%s/{" RECORDING_NAME "," RUNS_NAME "}", pattern);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct stat status;
		double time;

		if (stat(found.gl_pathv[i], &status) || !S_ISREG(status.st_mode))
			continue;
		time = (double)status.st_mtim.tv_sec + to_seconds(status.st_mtim.tv_nsec);
		if (!newest || time >= newest_time) {
			newest = found.gl_pathv[i];
			newest_time = time;
		}
	}
	if (newest)
		folder = xasprintf("%.*s", (int)(strrchr(newest, '/') - newest), newest);
	globfree(&found);
	return folder;
}

char *result_find(const char *name, char **error)
{
	AUTO_FREE char *starred = NULL, *escaped = NULL, *named = NULL, *pattern = NULL;
	char *found;

	if (!name) {
		found = newest_matching("*");
		if (!found)
			*error = xstrdup("no result in this folder; name one with -r, or make one "
					 "with: powerprof -collect sleep -- APP");
		return found;
	}
	if (!access(name, F_OK))
		return xstrdup(name);
	starred = fill_names(name, "\1", "\1");
	escaped = escape_glob(starred);
	named = replace_all(escaped, "\1", "*");
	pattern = with_number(named, "[0-9]*");
	return newest_matching(pattern) ?: xstrdup(name);
}
