// SPDX-License-Identifier: GPL-2.0-only
/* A keeper process holds the buffers, so that a collector that is killed costs only the tail. */
#include "remote/detached.h"

#include "collect/session.h"
#include "remote/spool.h"
#include "remote/wire.h"
#include "report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define MOST_APP_OUTPUT BYTES_PER_MB
#define LAST_WORDS_NS NS_PER_S
#define SAVED_AT_ONCE 65536

struct keeper {
	const struct detached *detached;
	char *job;
	int folder;
	int verdict; /* takes one byte: the exit status for the host */
	int recording, progress, output;
	struct buffer app_output;
	uint64_t dropped_output;
	pid_t collector;
	struct control control;
	struct deadline delay;
	bool cancelled;
};

#define SAY(...) text_print(stderr, "powerprof: " __VA_ARGS__)

static void give_verdict(struct keeper *keeper, uint8_t status)
{
	if (keeper->verdict >= 0)
		write_whole(keeper->verdict, &status, 1);
	shut(&keeper->verdict);
}

static char *on_early_command(struct control *control, const char *command)
{
	struct keeper *keeper = container_of(control, struct keeper, control);
	uint64_t left = keeper->delay.when - MIN(keeper->delay.when, now_ns());

	keeper->cancelled = streq(command, "stop");
	if (keeper->cancelled)
		return xstrdup("");
	return xasprintf("%swaiting: the collection begins in %.1f s\n",
			 streq(command, "status") ? "" : "!", to_seconds(left));
}

static void on_delay(__attribute__((unused)) struct deadline *deadline)
{
}

static void wait_out_delay(struct keeper *keeper)
{
	struct user owner = user_invoking();
	struct loop loop;

	loop_init(&loop);
	keeper->control.handle = on_early_command;
	control_open(&keeper->control, &loop, keeper->folder, &owner);
	keeper->delay = (struct deadline){ .expired = on_delay,
					   .when = now_ns() + keeper->detached->delay_ns };
	loop_add_deadline(&loop, &keeper->delay);
	give_verdict(keeper, EXIT_SUCCESS);
	while (keeper->delay.when && !keeper->cancelled)
		loop_turn(&loop);
	control_close(&keeper->control);
	loop_release(&loop);
}

static void hold_signals(int how)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(how, &all, NULL);
}

static int start_collector(struct keeper *keeper)
{
	AUTO_FREE char *result = xasprintf("%s/" JOB_RESULT, keeper->job);
	int progress[2], output[2];

	keeper->recording = memfd_create("powerprof-buffer", MFD_CLOEXEC);
	if (keeper->recording < 0 || pipe2(progress, O_CLOEXEC) || pipe2(output, O_CLOEXEC))
		return errno;
	keeper->collector = fork();
	if (keeper->collector < 0)
		return errno;
	close(progress[keeper->collector > 0]);
	close(output[keeper->collector > 0]);
	keeper->progress = progress[0];
	keeper->output = output[0];
	if (keeper->collector)
		return 0;
	close(keeper->folder);
	shut(&keeper->verdict);
	hold_signals(SIG_UNBLOCK);
	exit(keeper->detached->collect(
		keeper->detached, result,
		&(struct relay){ .pid = getppid(),
				 .recording = keeper->recording,
				 .progress = progress[1],
				 .app_streams = { open("/dev/null", O_RDONLY | O_CLOEXEC),
						  output[1], fcntl(output[1], F_DUPFD_CLOEXEC, 0) },
				 .most_bytes = keeper->detached->buffer_bytes }));
}

static void take_output(struct keeper *keeper)
{
	uint8_t bytes[16384];
	ssize_t size = read(keeper->output, bytes, sizeof(bytes));
	size_t kept = MIN((size_t)MAX(size, 0), MOST_APP_OUTPUT - keeper->app_output.size);

	if (size <= 0) {
		shut(&keeper->output);
		return;
	}
	buffer_add(&keeper->app_output, bytes, kept);
	keeper->dropped_output += size - kept;
}

/* Until the recording ends, and a little longer for an app that has been asked to end. */
static void watch(struct keeper *keeper)
{
	uint64_t ended = 0;

	while (!ended || (keeper->output >= 0 && now_ns() < ended + LAST_WORDS_NS)) {
		struct pollfd fds[] = { { .fd = keeper->progress, .events = POLLIN },
					{ .fd = keeper->output, .events = POLLIN } };
		char begun;

		poll(fds, ARRAY_SIZE(fds), ended ? (int)(LAST_WORDS_NS / NS_PER_MS) : -1);
		if (fds[1].revents)
			take_output(keeper);
		if (!fds[0].revents)
			continue;
		if (read(keeper->progress, &begun, 1) == 1) {
			give_verdict(keeper, EXIT_SUCCESS);
		} else {
			shut(&keeper->progress);
			ended = now_ns();
		}
	}
}

/* The folder is often in memory too, so the buffer shrinks as the file grows. */
static int save_recording(int buffer, int file)
{
	uint8_t bytes[SAVED_AT_ONCE];
	ssize_t size;
	int error = 0;

	for (off_t at = 0; !error && (size = pread(buffer, bytes, sizeof(bytes), at)) > 0;
	     at += size) {
		fallocate(buffer, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, at, size);
		error = write_whole(file, bytes, size);
	}
	return error;
}

static void save(struct keeper *keeper)
{
	AUTO_CLOSE int file =
		openat(keeper->folder, JOB_RESULT "/" RECORDING_NAME, O_WRONLY | O_CLOEXEC);
	AUTO_CLOSE int output = -1;
	int error;

	if (file < 0)
		return;
	error = save_recording(keeper->recording, file);
	if (!error && keeper->app_output.size) {
		output = openat(keeper->folder, JOB_RESULT "/" APP_OUTPUT_NAME,
				O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		error = output < 0 ? errno
				   : write_whole(output, keeper->app_output.bytes,
						 keeper->app_output.size);
	}
	if (error)
		SAY("cannot write to %s: %s; it keeps what came before\n", keeper->job,
		    strerror(error));
	if (keeper->dropped_output)
		SAY(APP_OUTPUT_NAME " has only the first %d MB of what the app wrote\n",
		    MOST_APP_OUTPUT / BYTES_PER_MB);
	syncfs(keeper->folder);
}

static void leave_connection(const struct keeper *keeper, const struct relay *relay)
{
	AUTO_CLOSE int messages = openat(keeper->folder, JOB_MESSAGES,
					 O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

	setsid();
	dup2(messages, STDOUT_FILENO);
	dup2(messages, STDERR_FILENO);
	close(relay->recording);
	close(relay->progress);
	for (size_t i = 0; i < ARRAY_SIZE(relay->app_streams); i++)
		close(relay->app_streams[i]);
}

static void keep(struct keeper *keeper)
{
	int error, status = 0;

	if (keeper->detached->delay_ns)
		wait_out_delay(keeper);
	if (keeper->cancelled) {
		SAY("the detached collection was stopped before it began\n");
		return;
	}
	/* At a shutdown, the collector gets the signal too, and what it had is then saved. */
	hold_signals(SIG_BLOCK);
	error = start_collector(keeper);
	if (error) {
		SAY("cannot start a process: %s\n", strerror(error));
		return;
	}
	watch(keeper);
	save(keeper);
	shut(&keeper->folder);
	shut(&keeper->recording);
	hold_signals(SIG_UNBLOCK);
	/* An app that runs on must not die of a closed pipe. */
	while (keeper->output >= 0)
		take_output(keeper);
	waitpid(keeper->collector, &status, 0);
	give_verdict(keeper, (WIFEXITED(status) ? WEXITSTATUS(status) : 0) ?: EXIT_FAILURE);
}

/* Returns 0, or an errno. */
static int make_job(struct keeper *keeper, const char *spool)
{
	AUTO_FREE char *draft = xasprintf("%s/new-XXXXXX", spool);

	/* Under another name until it is locked, or it would pass for a finished one. */
	keeper->folder = mkdtemp(draft) ? open(draft, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	if (keeper->folder < 0 || flock(keeper->folder, LOCK_EX) ||
	    (keeper->detached->is_endless && mkdirat(keeper->folder, JOB_ENDLESS, 0700)))
		return errno;
	keeper->job = xasprintf("%s/" JOB_PREFIX "%020llu", spool,
				(unsigned long long)clock_ns(CLOCK_REALTIME));
	return rename(draft, keeper->job) ? errno : 0;
}

int detached_start(const struct detached *detached, const struct errand *errand)
{
	struct keeper keeper = { .detached = detached };
	int error = make_job(&keeper, errand->spool), verdict[2] = { -1, -1 };
	pid_t pid = error || pipe2(verdict, O_CLOEXEC) ? -1 : fork();
	uint8_t status = EXIT_FAILURE;

	if (!pid) {
		close(verdict[0]);
		keeper.verdict = verdict[1];
		leave_connection(&keeper, &errand->relay);
		keep(&keeper);
		_exit(EXIT_SUCCESS);
	}
	if (pid < 0)
		SAY("cannot detach in %s: %s\n", errand->spool, strerror(error ?: errno));
	shut(&keeper.folder);
	shut(&verdict[1]);
	if ((read(verdict[0], &status, 1) != 1 || status) && keeper.job) {
		job_print_messages(keeper.job);
		folder_remove(keeper.job);
	}
	shut(&verdict[0]);
	free(keeper.job);
	return status;
}
