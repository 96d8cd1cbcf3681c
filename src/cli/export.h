/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CLI_EXPORT_H
#define CLI_EXPORT_H

#include "cli/options.h"
#include "export/export.h"

struct export_arguments {
	const struct export_format *format;
	const char *table;
	enum weighting weighting;
};

#endif
