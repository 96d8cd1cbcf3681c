/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CLI_COMPARE_H
#define CLI_COMPARE_H

#include "cli/options.h"

struct compare_arguments {
};

#endif
