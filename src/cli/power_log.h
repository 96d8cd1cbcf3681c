/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CLI_POWER_LOG_H
#define CLI_POWER_LOG_H

#include "cli/options.h"

struct power_log_arguments {
};

#endif
