// SPDX-License-Identifier: GPL-2.0-only
#include "collect/signals.h"

#include "sdk/base.h"

#include <sys/signalfd.h>

sigset_t signals_to_take(bool for_app)
{
	static const int passed_on[] = { SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM };
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	/* Under nohup, it stays ignored. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	for (size_t i = 0; for_app && i < ARRAY_SIZE(passed_on); i++)
		sigaddset(&set, passed_on[i]);
	return set;
}

static void mask_with_write_signals(int how, sigset_t set, sigset_t *before)
{
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);
	sigprocmask(how, &set, before);
}

int signals_take(const sigset_t *set, sigset_t *original_mask)
{
	mask_with_write_signals(SIG_BLOCK, *set, original_mask);
	return signalfd(-1, set, SFD_CLOEXEC | SFD_NONBLOCK);
}

void signals_give_back(const sigset_t *original_mask)
{
	mask_with_write_signals(SIG_SETMASK, *original_mask, NULL);
}
