/* SPDX-License-Identifier: GPL-2.0-only */
/* One powercap zone, read through libpowercap. Failures are a negative errno. */
#ifndef POWERCAP_ZONE_H
#define POWERCAP_ZONE_H

#include "sdk/base.h"

#include <powercap.h>

#define POWERCAP_DIR "/sys/class/powercap"

struct zone_label {
	char folder[256];
	char name[64];
	uint64_t range; /* 0 if it gives none */
};

struct zone {
	char control[64];	    /* such as "intel-rapl" */
	struct zone_label own, top; /* "top" is its outermost zone's, which may be itself */
	bool is_top;
	bool is_power; /* microwatts, as it has no microjoules */
	powercap_zone files;
	uint64_t last;
};

/* The folder of each zone, once, in natural order. The caller frees them and the list. */
size_t zones_find(char ***folders);
/* Opens one of the zones found. */
int zone_open(struct zone *zone, char *const *folders, size_t count, size_t index);
int zone_read(struct zone *zone, uint64_t *value);
void zone_close(struct zone *zone);

#endif
