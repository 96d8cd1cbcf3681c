// SPDX-License-Identifier: GPL-2.0-only
#include "remote/child.h"

#include "remote/wire.h"
#include "sdk/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>

/* Some seconds of a busy machine's recording, for a connection that hesitates. */
#define RECORDING_PIPE_BYTES (1 << 20)
#define PATIENCE_NS (3 * NS_PER_S)

enum {
	APP_INPUT,
	APP_OUTPUT,
	APP_ERRORS,
	PROGRESS,
	RECORDING,
	OUTPUT,
	ERRORS,
	PIPES
};
enum {
	AGENTS,
	CHILDS
};

/* To a terminal the C library writes each line at once, and to a pipe only by the block. */
static bool open_terminal(int ends[2])
{
	struct termios settings;

	ends[AGENTS] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	ends[CHILDS] = ends[AGENTS] < 0 || unlockpt(ends[AGENTS]) || !ptsname(ends[AGENTS])
			       ? -1
			       : open(ptsname(ends[AGENTS]), O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (ends[CHILDS] < 0 || tcgetattr(ends[CHILDS], &settings)) {
		shut(&ends[AGENTS]);
		return false;
	}
	cfmakeraw(&settings);
	return !tcsetattr(ends[CHILDS], TCSANOW, &settings);
}

static bool open_pipes(int ends[PIPES][2], int flags)
{
	for (int i = 0; i < PIPES; i++) {
		int pair[2];

		if (i == APP_ERRORS && (flags & START_ONE_OUTPUT)) {
			ends[i][AGENTS] = -1;
			ends[i][CHILDS] = fcntl(ends[APP_OUTPUT][CHILDS], F_DUPFD_CLOEXEC, 0);
		} else if (i != APP_OUTPUT || !(flags & START_TERMINAL_OUTPUT) ||
			   !open_terminal(ends[i])) {
			if (pipe2(pair, O_CLOEXEC))
				return false;
			ends[i][AGENTS] = pair[i == APP_INPUT];
			ends[i][CHILDS] = pair[i != APP_INPUT];
		}
		fcntl(ends[i][AGENTS], F_SETFL, O_NONBLOCK);
	}
	fcntl(ends[RECORDING][AGENTS], F_SETPIPE_SZ, RECORDING_PIPE_BYTES);
	return true;
}

static void become_child(int ends[PIPES][2], struct relay *relay)
{
	static const int defaults[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE };
	AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	sigset_t none;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	dup2(nothing, STDIN_FILENO);
	dup2(ends[OUTPUT][CHILDS], STDOUT_FILENO);
	dup2(ends[ERRORS][CHILDS], STDERR_FILENO);
	close(ends[OUTPUT][CHILDS]);
	close(ends[ERRORS][CHILDS]);
	*relay = (struct relay){ .pid = getppid(),
				 .recording = ends[RECORDING][CHILDS],
				 .progress = ends[PROGRESS][CHILDS],
				 .is_streamed = true };
	for (int i = APP_INPUT; i <= APP_ERRORS; i++)
		relay->app_streams[i] = ends[i][CHILDS];
	/* A server that was started in the background hands on that these are ignored. */
	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
		signal(defaults[i], SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

int child_start(struct child *child, struct child_pipes *pipes, struct relay *relay, int flags)
{
	int ends[PIPES][2];

	if (!open_pipes(ends, flags))
		return errno;
	/* So that what the app leaves behind can be found. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	*child = (struct child){ .pid = fork() };
	if (child->pid < 0)
		return errno;
	setpgid(child->pid, child->pid);
	for (int i = 0; i < PIPES; i++)
		shut(&ends[i][child->pid ? CHILDS : AGENTS]);
	if (!child->pid) {
		become_child(ends, relay);
		return 0;
	}
	*pipes = (struct child_pipes){ ends[PROGRESS][AGENTS],
				       ends[RECORDING][AGENTS],
				       ends[OUTPUT][AGENTS],
				       ends[ERRORS][AGENTS],
				       { ends[APP_INPUT][AGENTS], ends[APP_OUTPUT][AGENTS],
					 ends[APP_ERRORS][AGENTS] } };
	/* As the collector does, and only now, as the app must not inherit it. */
	setpriority(PRIO_PROCESS, 0, PRIO_MIN);
	return 0;
}

void child_signal(const struct child *child, int number, bool to_whole_job)
{
	if (child->ended)
		return;
	/* The collector tells the two apart, and passes on to the app only what is queued. */
	if (to_whole_job)
		kill(-child->pid, number);
	else
		sigqueue(child->pid, number, (union sigval){ 0 });
}

bool child_reap(struct child *child)
{
	bool had_ended = child->ended;
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		if (pid != child->pid)
			continue;
		child->ended = true;
		child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
	return child->ended && !had_ended;
}

static void kill_children(void)
{
	glob_t found;

	pp_glob(&found, "/proc/[0-9]*");
	for (size_t i = 0; i < found.gl_pathc; i++) {
		pid_t pid = (pid_t)strtol(basename(found.gl_pathv[i]), NULL, 10);

		/* This succeeds, with 0, only for a child of ours that still runs. */
		if (!waitpid(pid, NULL, WNOHANG))
			kill(pid, SIGKILL);
	}
	globfree(&found);
}

void child_end(struct child *child)
{
	uint64_t began = now_ns();

	if (child->ended)
		return;
	child_signal(child, SIGTERM, true);
	child_signal(child, SIGCONT, true);
	/* Each that dies leaves its own children to us. One that is stuck in a driver never does.
	 */
	for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) >= 0;) {
		if (now_ns() > began + 2 * PATIENCE_NS)
			break;
		if (now_ns() > began + PATIENCE_NS)
			kill_children();
		if (!pid)
			usleep(20000);
	}
}
