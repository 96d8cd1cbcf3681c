/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a table fit a line, for a glance at it. The reports themselves never cut a cell. */
#ifndef REPORT_NARROW_H
#define REPORT_NARROW_H

#include "report/table.h"

/*
 * Until render_text() needs no more than "width": hides the "spare" columns, which are
 * comma-separated, one by one; then cuts the middle out of the longest texts.
 */
void table_narrow(struct table *table, size_t width, const char *spare);

#endif
