// SPDX-License-Identifier: GPL-2.0-only
/* What an agent's child does for each action that a host passes on. */
#include "remote/agent.h"

#include "boot/state.h"
#include "cli/cli.h"
#include "cli/collect.h"
#include "remote/detached.h"
#include "remote/spool.h"

#include <sys/stat.h>

#define DEFAULT_BUFFER_BYTES (16ULL * BYTES_PER_MB)

struct detached_collection {
	struct detached detached;
	const struct arguments *arguments;
};

static int collect_for(const struct arguments *arguments, const char *result,
		       const struct relay *relay)
{
	struct arguments relayed = *arguments;
	AUTO_FREE char *kept = NULL;

	relayed.quiet = true;
	relayed.collect.result_pattern = result;
	relayed.collect.relay = relay;
	return collect_once(&relayed, &kept);
}

static int collect_detached(const struct detached *detached, const char *result,
			    const struct relay *relay)
{
	return collect_for(container_of(detached, struct detached_collection, detached)->arguments,
			   result, relay);
}

static int detach(struct arguments *arguments, const struct errand *errand)
{
	struct collect_options *options = &arguments->collect;
	uint64_t buffer = arguments->remote.buffer_bytes ?: DEFAULT_BUFFER_BYTES;
	struct detached_collection collection = { { arguments->remote.delay_ns, buffer,
						    !options->app && !options->duration_ns,
						    collect_detached },
						  arguments };

	/* The last quarter is for the counters, which go on for hours where detail took minutes. */
	options->data_limit = MIN(options->data_limit ?: UINT64_MAX, buffer - buffer / 4);
	return detached_start(&collection.detached, errand);
}

static int send_result(const struct errand *errand, const char *result, const char *remove)
{
	struct fold fold;
	char *error = fold_descriptions(&fold, result);
	int failure =
		error ? 0
		      : errand_send_result(errand, result,
					   catalog_info(&fold.catalog, "types") ?: "", remove);

	fold_release(&fold);
	if (failure)
		error = xasprintf("cannot send %s: %s", result, strerror(failure));
	return error ? fail(EXIT_FAILURE, error) : EXIT_SUCCESS;
}

/* Returns NULL, or why there is no end to wait for. */
static char *await_job(const struct arguments *arguments, const char *job, const char *result)
{
	AUTO_FREE char *endless = xasprintf("%s/" JOB_ENDLESS, job), *reply = NULL;
	AUTO_FREE char *recording = xasprintf("%s/" RECORDING_NAME, result);

	if (job_is_finished(job, false))
		return NULL;
	if (access(endless, F_OK)) {
		if (!arguments->quiet)
			complain("waiting for the detached collection to end. Ctrl-C leaves it "
				 "running, and -command stop ends it");
	} else if (access(recording, F_OK)) {
		return xstrdup("the detached collection has not begun; fetch it later, or call it "
			       "off with -command stop");
	} else {
		/* Its collector has no socket while it is starting or ending. */
		while (control_send(result, "stop", &reply) && !job_is_finished(job, false))
			usleep(100000);
	}
	job_is_finished(job, true);
	return NULL;
}

static int fetch_job(const struct arguments *arguments, const struct errand *errand,
		     const char *job)
{
	AUTO_FREE char *result = xasprintf("%s/" JOB_RESULT, job);
	AUTO_FREE char *recording = xasprintf("%s/" RECORDING_NAME, result);
	char *error = await_job(arguments, job, result);
	struct stat status;

	if (error)
		return fail(EXIT_FAILURE, error);
	job_print_messages(job);
	if (!stat(recording, &status) && status.st_size)
		return send_result(errand, result, job);
	folder_remove(job);
	return fail(EXIT_FAILURE, xstrdup("the detached collection left no result"));
}

static int fetch_boot(const struct arguments *arguments, const struct errand *errand)
{
	AUTO_FREE char *result = boot_last_result();

	if (!result)
		return fail(EXIT_FAILURE,
			    xasprintf("nothing waits in %s on the target, and no boot has left a "
				      "result. A detached result is fetched once, by the same user "
				      "and with the same -target-tmp-dir",
				      errand->spool));
	if (!arguments->quiet)
		complain("fetching the result of the last profiled boot, which also stays in %s",
			 result);
	return send_result(errand, result, NULL);
}

/* The oldest that has finished, or else the oldest. */
static int fetch(const struct arguments *arguments, const struct errand *errand, char **jobs,
		 size_t count)
{
	size_t chosen = 0;

	if (!count)
		return fetch_boot(arguments, errand);
	while (chosen < count && !job_is_finished(jobs[chosen], false))
		chosen++;
	if (count > 1 && !arguments->quiet)
		complain("the target has %zu more; each -fetch brings one", count - 1);
	return fetch_job(arguments, errand, jobs[chosen % count]);
}

/* For the newest that still runs. */
static int command(const struct arguments *arguments, char **jobs, size_t count)
{
	AUTO_FREE char *reply = NULL;
	size_t running = count;
	int error;

	while (running && job_is_finished(jobs[running - 1], false))
		running--;
	if (!running && streq(arguments->operand, "status")) {
		printf(count ? "stopped: %zu to fetch\n" : "stopped\n", count);
		return EXIT_SUCCESS;
	}
	if (!running)
		return fail(EXIT_FAILURE, xstrdup("no detached collection runs on the target"));
	error = job_command(jobs[running - 1], arguments->operand, &reply);
	if (error && streq(arguments->operand, "status"))
		return print_reply(arguments, "starting or ending\n");
	if (error)
		return fail(EXIT_FAILURE, xasprintf("the detached collector does not answer, as it "
						    "is starting or ending: %s",
						    strerror(error)));
	if (streq(arguments->operand, "stop"))
		job_is_finished(jobs[running - 1], true);
	return print_reply(arguments, reply);
}

static int run_on_jobs(const struct arguments *arguments, const struct errand *errand)
{
	AUTO_FREE char **jobs = NULL;
	size_t count = jobs_list(errand->spool, &jobs);
	int status = arguments->action == ACTION_FETCH ? fetch(arguments, errand, jobs, count)
						       : command(arguments, jobs, count);

	for (size_t i = 0; i < count; i++)
		free(jobs[i]);
	return status;
}

static int run_errand(const struct errand *errand)
{
	struct arguments arguments;
	char *error = arguments_parse(&arguments, errand->argc, errand->argv);
	int status;

	arguments.remote.system = NULL;
	arguments.collect.relay = arguments.action == ACTION_CHECK ? &errand->relay : NULL;
	if (error)
		status = fail(EXIT_USAGE, error);
	else if (!(arguments.action & (ACTION_COLLECT | ACTION_CHECK)) && !drop_file_capabilities())
		status = fail(EXIT_FAILURE, xstrdup("cannot give up capabilities"));
	else if (arguments.remote.detach)
		status = detach(&arguments, errand);
	else if (arguments.action == ACTION_COLLECT)
		status = collect_for(&arguments, errand->result, &errand->relay);
	else if (arguments.action == ACTION_CHECK)
		status = check_for_host(&arguments, errand->relay.recording);
	else if (arguments.action & (ACTION_FETCH | ACTION_COMMAND))
		status = run_on_jobs(&arguments, errand);
	else
		status = arguments.run(&arguments);
	arguments_release(&arguments);
	return status;
}

int run_agent(const struct arguments *arguments)
{
	return agent_serve(arguments->operand, run_errand);
}
