/* SPDX-License-Identifier: GPL-2.0-only */
/* A list of readings of any length, in constant memory: the rest waits in a temporary file. */
#ifndef IMPORT_POWER_LOG_READINGS_H
#define IMPORT_POWER_LOG_READINGS_H

#include "sdk/base.h"

#define READINGS_PER_BLOCK 8192

struct log_reading {
	int64_t time;
	double value; /* watts, or joules so far */
};

struct log_readings {
	uint64_t count;
	bool is_reversed;
	int error; /* the errno of the temporary file */
	FILE *spill;
	struct log_block {
		uint64_t number;
		bool is_changed;
		struct log_reading readings[READINGS_PER_BLOCK];
	} * blocks;
};

void log_readings_add(struct log_readings *readings, struct log_reading reading);
struct log_reading log_readings_at(struct log_readings *readings, uint64_t index);
void log_readings_release(struct log_readings *readings);

#endif
