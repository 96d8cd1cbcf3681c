// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"

const struct option_group budget_options;
