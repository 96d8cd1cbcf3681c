/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes the machine that a collection runs on. */
#ifndef COLLECT_MACHINE_H
#define COLLECT_MACHINE_H

#include "collect/recorder.h"

void machine_describe(struct recorder *recorder);
/* Ties the monotonic clock to the time since boot and to the calendar. */
void machine_describe_clocks(struct recorder *recorder);

#endif
