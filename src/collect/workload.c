// SPDX-License-Identifier: GPL-2.0-only
#include "collect/workload.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>

static bool redirect(const int *streams)
{
	for (int i = STDIN_FILENO; streams && i <= STDERR_FILENO; i++)
		if (dup2(streams[i], i) < 0)
			return false;
	return true;
}

static void __attribute__((noreturn))
run_child(int channel, char *const argv[], const struct user *user, const sigset_t *mask,
	  const int *streams)
{
	int status = EXIT_OWN_FAILURE, error = !redirect(streams) || user_become(user) ? errno : 0;
	char go;

	if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
		_exit(status);
	if (!error) {
		sigprocmask(SIG_SETMASK, mask, NULL);
		execvp(argv[0], argv);
		error = errno;
		status = error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
	}
	send(channel, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(status);
}

/* Otherwise whoever is on the other end of a pipe would not see the app close it. */
static void give_up_streams(void)
{
	AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

	dup2(nothing, STDIN_FILENO);
	dup2(nothing, STDOUT_FILENO);
}

int workload_hold(struct workload *workload, char *const argv[], const struct user *user,
		  const sigset_t *mask, const int *streams)
{
	sighandler_t inherited;
	int ends[2], error;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return errno;
	/* While SIGCHLD is ignored, the kernel throws exit statuses away. */
	inherited = signal(SIGCHLD, SIG_DFL);
	*workload = (struct workload){ .pid = fork(), .channel = ends[0] };
	error = errno;
	if (!workload->pid) {
		close(ends[0]);
		signal(SIGCHLD, inherited);
		run_child(ends[1], argv, user, mask, streams);
	}
	close(ends[1]);
	if (workload->pid < 0) {
		close(ends[0]);
		workload->pid = 0;
		return error;
	}
	if (!streams)
		give_up_streams();
	return 0;
}

/* Stops with an app that job control stopped, so that the shell gets its prompt back. */
static void stop_like_app(int number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	sigprocmask(SIG_BLOCK, &only, NULL);
}

static void reap(struct workload *workload, int flags)
{
	int status;

	while (!workload->ended && wait4(workload->pid, &status, flags, &workload->usage) > 0) {
		if (!WIFSTOPPED(status)) {
			workload->ended = true;
			workload->exit_status =
				WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
		} else if (WSTOPSIG(status) != SIGSTOP) {
			stop_like_app(WSTOPSIG(status));
		}
	}
}

int workload_release(struct workload *workload)
{
	int error = 0;

	send(workload->channel, "", 1, MSG_NOSIGNAL);
	if (recv(workload->channel, &error, sizeof(error), 0) != sizeof(error))
		error = 0;
	close(workload->channel);
	if (error)
		reap(workload, 0);
	return error;
}

void workload_abandon(struct workload *workload)
{
	if (!workload->pid)
		return;
	close(workload->channel);
	reap(workload, 0);
}

void workload_signal(struct workload *workload, const struct signalfd_siginfo *signal)
{
	/* The terminal signals the whole job, but a hang-up goes only to the session's leader. */
	bool app_has_it = signal->ssi_code == SI_KERNEL &&
			  !(signal->ssi_signo == SIGHUP && getsid(0) == getpid());

	if (workload->relay && (pid_t)signal->ssi_pid == workload->relay)
		app_has_it = signal->ssi_code == SI_USER && getpgid(workload->pid) == getpgrp();
	if (signal->ssi_signo == SIGCHLD)
		reap(workload, WNOHANG | WUNTRACED);
	else if (!workload->ended && !app_has_it && (pid_t)signal->ssi_pid != workload->pid)
		kill(workload->pid, (int)signal->ssi_signo);
}
