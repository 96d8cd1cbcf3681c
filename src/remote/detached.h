/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Collections that go on with no connection. Each is a job: a folder in the spool, which is locked
 * until the result in it is finished. Failures are told on standard error.
 */
#ifndef REMOTE_DETACHED_H
#define REMOTE_DETACHED_H

#include "remote/agent.h"

#define JOB_PREFIX "job-"
#define JOB_RESULT "result"
#define JOB_MESSAGES "messages"
/* There if nothing but a command will end the job. */
#define JOB_ENDLESS "endless"

struct detached {
	uint64_t delay_ns, buffer_bytes;
	bool is_endless;
	/* Collects, as an agent's child would. Returns the exit status. */
	int (*collect)(const struct detached *detached, const char *result,
		       const struct relay *relay);
};

/* Returns an exit status once the collection has begun, or the delay. */
int detached_start(const struct detached *detached, const struct errand *errand);

/* The folders of the jobs, the oldest first. The caller frees each, and the array. */
size_t jobs_list(const char *spool, char ***jobs);
/* Whether it has finished. With "wait", that is waited for. */
bool job_is_finished(const char *job, bool wait);
/* As control_send(). */
int job_command(const char *job, const char *command, char **reply);
/* Repeats what its collector had to say. */
void job_print_messages(const char *job);

#endif
