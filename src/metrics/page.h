/* SPDX-License-Identifier: GPL-2.0-only */
/* Series in Prometheus's text format. Each update gives them anew, and those left out vanish. */
#ifndef METRICS_PAGE_H
#define METRICS_PAGE_H

#include "sdk/hash.h"

/* Each has its name, labels and help in page.c. */
enum metric {
	METRIC_ENERGY,
	METRIC_ENERGY_READ,
	METRIC_POWER,
	METRIC_BUSY,
	METRIC_IDLE,
	METRIC_CORE_STATE,
	METRIC_PACKAGE_STATE,
	METRIC_CYCLES,
	METRIC_UNHALTED,
	METRIC_REQUESTED_FREQUENCY,
	METRIC_THROTTLED,
	METRIC_TEMPERATURE,
	METRIC_WAKEUPS,
	METRIC_PROCESS_CPU,
	METRIC_PROCESS_WAKEUPS,
	METRIC_PROCESS_ENERGY,
	METRIC_SOURCE,
	METRIC_LOST,
	METRIC_SELF_CPU,
	METRIC_SELF_WAKEUPS,
	METRIC_UPDATED,
	METRIC_BUILD,
	METRIC_COUNT,
};

struct page {
	struct series *series[METRIC_COUNT];
};

/* Values with the same labels add up; temperatures give their highest. NAN adds nothing. */
void page_add(struct page *page, enum metric metric, double value, const char *const *labels);
#define PAGE_ADD(page, metric, value, ...) \
	page_add(page, metric, value, (const char *const[]){ __VA_ARGS__ })

/* Gives a metric's series the values that they had, in place of any others. */
void page_hold(struct page *page, enum metric metric);

/* Replaces the file in one step, and begins the next update. Returns 0, or an errno. */
int page_publish(struct page *page, const char *path);
void page_release(struct page *page);

#endif
