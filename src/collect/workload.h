/* SPDX-License-Identifier: GPL-2.0-only */
/* The app that powerprof starts, which should not be able to tell that it did. */
#ifndef COLLECT_WORKLOAD_H
#define COLLECT_WORKLOAD_H

#include "collect/user.h"
#include "sdk/base.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

/* As in env(1). */
enum {
	EXIT_OWN_FAILURE = 125,
	EXIT_CANNOT_EXECUTE = 126,
	EXIT_NOT_FOUND = 127,
};

struct workload {
	pid_t pid; /* 0 if there is no app */
	int channel;
	pid_t relay; /* whose kill() is for the whole job, as a terminal's signal is; or 0 */
	bool ended;
	int exit_status; /* 128 + N for a signal */
	struct rusage usage;
};

/*
 * Forks the app and holds it before exec. It gets the signal mask "mask", and "streams" as its
 * three standard streams unless that is NULL. Returns 0, or an errno.
 */
int workload_hold(struct workload *workload, char *const argv[], const struct user *user,
		  const sigset_t *mask, const int *streams);
/* Lets it go on. Returns 0 once it has executed, or the errno that stopped it. */
int workload_release(struct workload *workload);
/* Ends an app that was never released. */
void workload_abandon(struct workload *workload);
/* Acts on a signal that came to powerprof: reaps or stops with the app, or passes it on. */
void workload_signal(struct workload *workload, const struct signalfd_siginfo *signal);

#endif
