/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CLI_REMOTE_H
#define CLI_REMOTE_H

#include "cli/options.h"

struct remote_arguments {
};

#endif
