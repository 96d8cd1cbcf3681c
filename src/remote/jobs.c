// SPDX-License-Identifier: GPL-2.0-only
#include "collect/control.h"
#include "remote/detached.h"
#include "remote/spool.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>

static int is_job(const struct dirent *entry)
{
	return starts_with(entry->d_name, JOB_PREFIX);
}

size_t jobs_list(const char *spool, char ***jobs)
{
	AUTO_FREE struct dirent **entries = NULL;
	int found = scandir(spool, &entries, is_job, alphasort);
	size_t count = 0;

	*jobs = NULL;
	for (int i = 0; i < found; free(entries[i++]))
		*APPEND(*jobs, count) = xasprintf("%s/%s", spool, entries[i]->d_name);
	return count;
}

bool job_is_finished(const char *job, bool wait)
{
	AUTO_CLOSE int folder = open(job, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return !flock(folder, LOCK_SH | (wait ? 0 : LOCK_NB));
}

int job_command(const char *job, const char *command, char **reply)
{
	AUTO_FREE char *result = xasprintf("%s/" JOB_RESULT, job);
	int error = control_send(job, command, reply);

	/* The job's own socket is there only during the delay. */
	return error ? control_send(result, command, reply) : 0;
}

void job_print_messages(const char *job)
{
	AUTO_FREE char *path = xasprintf("%s/" JOB_MESSAGES, job);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	copy_rest(fd, STDERR_FILENO);
}
