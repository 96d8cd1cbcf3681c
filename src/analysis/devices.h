/* SPDX-License-Identifier: GPL-2.0-only */
/* The devices, wakeup sources and suspends that a recording describes. */
#ifndef ANALYSIS_DEVICES_H
#define ANALYSIS_DEVICES_H

#include "sdk/hash.h"

#include <powerprof/record.h>

/* A device, or a wakeup source. */
struct device {
	uint64_t key;
	char *name, *parent; /* its bus or class; a wakeup source's device */
	char *driver, *control;
	UT_hash_handle hh;
};

struct devices {
	struct device *devices, *wakelocks;
	struct pp_record *suspends; /* of either kind, with texts of their own */
	size_t suspend_count;
};

void devices_describe(struct devices *devices, const struct pp_record *record);
void devices_add_suspend(struct devices *devices, const struct pp_record *record);
void devices_release(struct devices *devices);

#endif
