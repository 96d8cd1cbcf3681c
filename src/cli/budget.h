/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CLI_BUDGET_H
#define CLI_BUDGET_H

#include "cli/options.h"

struct budget_arguments {
};

#endif
