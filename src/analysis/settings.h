/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's power settings, each with the values that it had during a run. */
#ifndef ANALYSIS_SETTINGS_H
#define ANALYSIS_SETTINGS_H

#include "sdk/hash.h"

#include <powerprof/record.h>

/* It holds from "time" until the next. */
struct setting_value {
	uint64_t time;
	char *text;    /* NULL if it could not be read any more */
	char *holders; /* the processes that may have asked for it, or NULL */
};

struct settings {
	struct setting *all;
};

void settings_add(struct settings *settings, const struct pp_record *record);
void settings_release(struct settings *settings);

/* Points to the values that held at some time in "from" to "to", and returns their number. */
size_t settings_during(const struct settings *settings, const char *name, unsigned int cpu,
		       uint64_t from, uint64_t to, const struct setting_value **values);

#endif
