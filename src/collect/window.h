/* SPDX-License-Identifier: GPL-2.0-only */
/* The measured window: what is read at its edges, and how often between them. */
#ifndef COLLECT_WINDOW_H
#define COLLECT_WINDOW_H

#include "collect/sources.h"

struct window {
	struct sources *sources;
	struct deadline sample, flush;
	bool quiet;	  /* wake no CPU between the edges */
	bool every_meter; /* even so, read the meters of other packages at each sample */
	bool measuring, limited;
	uint64_t began, resumed, measured_ns;
	uint64_t safe_period, last_full_read;
	uint64_t suspended_ns;
	int own_time, own_wakeups;
};

/* Call once the sources run, and before they are described. */
void window_init(struct window *window, struct sources *sources);
uint64_t window_interval(const struct collect_options *options);
void window_begin(struct window *window, bool paused);
void window_resume(struct window *window);
void window_pause(struct window *window);
void window_mark(struct window *window, const char *label);
/* Samples and flushes now, ahead of time. */
void window_peek(struct window *window);
void window_end(struct window *window);
uint64_t window_measured_ns(const struct window *window);

#endif
