/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the local actions that their remote forms share. */
#ifndef CLI_COLLECT_H
#define CLI_COLLECT_H

#include "cli/cli.h"
#include "collect/session.h"

void announce_collection(const struct session *session);
/* Whether it was collected with -finalization-mode full. */
bool is_finalized_at_once(const struct catalog *catalog);
/* Of a result that has code, unless it was collected with another -finalization-mode. */
void finalize_if_asked(const struct arguments *arguments, const char *result);
/* Each returns the exit status. */
int print_reply(const struct arguments *arguments, const char *reply);
/* -check, as records for the host to show. */
int check_for_host(const struct arguments *arguments, int recording);

#endif
