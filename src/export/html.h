/* SPDX-License-Identifier: GPL-2.0-only */
/* The data of the HTML page, as JSON. Each part has a limit in bytes, and they add up to 4.9 MB. */
#ifndef EXPORT_HTML_H
#define EXPORT_HTML_H

#include "export/export.h"

#define KB 1000L
#define MARKUP_BYTES (250 * KB)
#define ABOUT_BYTES (100 * KB)
#define CAVEATS_BYTES (20 * KB) /* for each of two */
#define MARKS_BYTES (60 * KB)
#define TIMELINE_BYTES (1100 * KB)
#define LOAD_BYTES (800 * KB)
#define FLAME_BYTES (200 * KB)	   /* for each of three */
#define RESIDENCY_BYTES (400 * KB) /* for each of two */
#define TABLES_BYTES (1150 * KB)

/* No more of a table's are shown. */
#define MOST_COLUMNS 100

/* Their "out" is in memory, so that what passes a limit can be taken back. */
/* A string that cannot end its script element, cut if it is very long; or null. */
void json_text(FILE *out, const char *text);
/* Takes back what was written from "element" on, if it passed "limit". Returns whether it stays. */
bool json_keep(FILE *out, long element, long limit);
/* An object with as many of the first rows as end before "limit", and the sums of the others. */
void json_table(FILE *out, const char *name, const struct table *table, long limit);

/* Adds the members "step_s", "timeline", "load" and "seen". */
char *html_timeline(struct export_job *job, FILE *out);

#endif
