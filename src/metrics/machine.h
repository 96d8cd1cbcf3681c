/* SPDX-License-Identifier: GPL-2.0-only */
/* The series of the hardware, whose number the machine itself bounds. */
#ifndef METRICS_MACHINE_H
#define METRICS_MACHINE_H

#include "analysis/stretch.h"
#include "metrics/page.h"

/* Counters come from "ever", all that has been measured, and gauges from "recent". */
void page_add_machine(struct page *page, const struct stretch *ever, const struct stretch *recent);

#endif
