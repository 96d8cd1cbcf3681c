/* SPDX-License-Identifier: GPL-2.0-only */
/* One powercap zone, through libpowercap. Failures are a negative errno. */
#ifndef POWERCAP_ZONE_H
#define POWERCAP_ZONE_H

#include "sdk/base.h"

#include <powercap.h>

#define POWERCAP_DIR "/sys/class/powercap"
#define MAX_ZONE_DEPTH 8

struct zone {
	char control[64]; /* such as "intel-rapl" */
	uint32_t numbers[MAX_ZONE_DEPTH];
	uint32_t depth;
	char folder[128];
	char name[64], top_name[64]; /* its own, and that of its outermost zone */
	uint64_t range, top_range;   /* 0 if it gives none */
	bool is_power;		     /* microwatts, as it has no microjoules */
	powercap_zone files;
	uint64_t last;
};

/* "folder" is a name in POWERCAP_DIR, such as "intel-rapl:a:0". */
int zone_open(struct zone *zone, const char *folder);
int zone_read(struct zone *zone, uint64_t *value);
void zone_close(struct zone *zone);

#endif
