/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CLI_EXPORT_H
#define CLI_EXPORT_H

#include "cli/options.h"

struct export_arguments {
};

#endif
