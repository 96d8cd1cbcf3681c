/* SPDX-License-Identifier: GPL-2.0-only */
/* For rules that name code: of many stacks, the one place that most of them are in. */
#ifndef ADVICE_PLACES_H
#define ADVICE_PLACES_H

#include "advice/rule.h"

struct places {
	const struct advice *advice;
	bool by_function; /* else by line */
	struct table table;
};

struct commonest_place {
	char *code; /* "poll_loop at app.c:87"; NULL if there is none. The caller frees it */
	double count;
	double timeout_ms; /* that was asked for there, or 0 */
};

void places_add(struct places *places, struct wake_code code, double count);
/* Releases the places. */
struct commonest_place places_commonest(struct places *places);

#endif
