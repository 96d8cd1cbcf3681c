/* SPDX-License-Identifier: GPL-2.0-only */
/* The summary that is printed after a run: the answer, with no further command. */
#ifndef REPORT_DIGEST_H
#define REPORT_DIGEST_H

#include "analysis/stretch.h"

void digest_print(FILE *out, const struct stretch *stretch, const char *result);

#endif
