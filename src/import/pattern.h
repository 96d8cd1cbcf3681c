/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the fields of a tracepoint as the kernel or trace-cmd printed them. */
#ifndef IMPORT_PATTERN_H
#define IMPORT_PATTERN_H

#include "import/hits.h"

#define MAX_STEPS_IN_PATTERN 10

/*
 * In a pattern's text, %0 %1 and %2 are a hit's numbers, %X its second in hexadecimal, and %_ a
 * number that is not needed. %A and %B are its texts and %? one that is not needed: each is as
 * short as lets the rest fit. %F is a function, as the first text. %S is a task's state. A line may
 * go on after the pattern's end.
 */
struct pattern {
	struct step {
		const char *literal;
		uint8_t size;
		char field; /* what follows the literal; 0 ends the pattern */
	} steps[MAX_STEPS_IN_PATTERN];
};

void pattern_compile(struct pattern *pattern, const char *text);
bool pattern_match(const struct pattern *pattern, struct bytes fields, struct hit *hit);

#endif
