/* SPDX-License-Identifier: GPL-2.0-only */
/* The signals that powerprof takes for itself while it collects. */
#ifndef COLLECT_SIGNALS_H
#define COLLECT_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Those that end a collection and, with "for_app", the others that an app is to get. */
sigset_t signals_to_take(bool for_app);
/* Blocks them, and those that a failed write would raise. Returns a signalfd, or -1. */
int signals_take(const sigset_t *set, sigset_t *original_mask);
/* A write goes on failing with an error. */
void signals_give_back(const sigset_t *original_mask);

#endif
