// SPDX-License-Identifier: GPL-2.0-only
/* A collection in a process of its own, while this one sleeps. */
#include "cli/cli.h"
#include "collect/signals.h"
#include "collect/target.h"
#include "collect/workload.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static bool interrupts(int number)
{
	return number != SIGCHLD && number != SIGUSR1 && number != SIGUSR2 && number != SIGALRM;
}

/* Reaps whatever else ends meanwhile, as init would. */
static int wait_for(pid_t child, const sigset_t *signals, int *interruption)
{
	siginfo_t signal;
	int status = 0;

	for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) != child && ended >= 0;) {
		if (ended || sigwaitinfo(signals, &signal) < 0 || signal.si_signo == SIGCHLD)
			continue;
		if (interrupts(signal.si_signo))
			*interruption = signal.si_signo;
		/* The terminal signals the whole job, but a hang-up only the session's leader. */
		if (signal.si_code != SI_KERNEL || signal.si_signo == SIGHUP)
			kill(child, signal.si_signo);
	}
	/* The child may have had the signal, and ended, before this process was run. */
	while (sigtimedwait(signals, &signal, &(struct timespec){ 0 }) > 0)
		if (interrupts(signal.si_signo))
			*interruption = signal.si_signo;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int run_apart(int (*job)(const struct arguments *), const struct arguments *arguments,
		     int *interruption)
{
	/* While SIGCHLD is ignored, the kernel throws exit statuses away. */
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
	sigset_t signals = signals_to_take(true), before;
	int status = 0;
	pid_t child;

	*interruption = 0;
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, &before);
	child = fork();
	if (child < 0)
		status = fail(EXIT_OWN_FAILURE,
			      xasprintf("cannot start a process: %s", strerror(errno)));
	else if (child)
		status = wait_for(child, &signals, interruption);
	signal(SIGCHLD, inherited);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (!child)
		_exit(job(arguments));
	return status;
}

static int collect(const struct arguments *arguments)
{
	AUTO_FREE char *result = NULL;

	return collect_once(arguments, &result);
}

static void end_descendants(void)
{
	struct target self = { &(struct target_process){ .pid = getpid() }, .count = 1 };
	AUTO_FREE pid_t *family = NULL;
	size_t count = target_family(&self, &family);

	for (size_t i = 0; i < count; i++)
		kill(family[i], SIGTERM);
	while (wait(NULL) > 0)
		continue;
}

static int collect_with_shell(const struct arguments *arguments)
{
	AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	int interruption, status;

	/* Standard output is the comparison's, and both commands must find the same input. */
	dup2(nothing, STDIN_FILENO);
	dup2(nothing, STDOUT_FILENO);
	if (arguments->remote.system)
		return collect(arguments);
	/* A shell passes no SIGTERM on, and what it leaves would be measured with the next run. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	status = run_apart(collect, arguments, &interruption);
	if (arguments->collect.duration_ns || interruption)
		end_descendants();
	return status;
}

int collect_apart(const struct arguments *arguments, int *interruption)
{
	return run_apart(arguments->action == ACTION_COMPARE ? collect_with_shell : collect,
			 arguments, interruption);
}
