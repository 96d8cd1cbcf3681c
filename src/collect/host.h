/* SPDX-License-Identifier: GPL-2.0-only */
/* The core's side of struct pp_host. */
#ifndef COLLECT_HOST_H
#define COLLECT_HOST_H

#include "collect/sources.h"

void host_init(struct source *source);
/* The last value given for a knob, or NULL. */
const char *take_knob(struct sources *sources, const char *name);

#endif
