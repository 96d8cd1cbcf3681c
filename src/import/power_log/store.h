/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts a power log into a result. Each returns NULL, or a message. */
#ifndef IMPORT_POWER_LOG_STORE_H
#define IMPORT_POWER_LOG_STORE_H

#include "import/power_log/log.h"

/* Writes a recording of the log alone, and closes "fd". */
char *power_log_store(struct power_log *log, const struct log_options *options, int fd);
/* Adds the log to a result as a domain. If it fails, the result is as it was. */
char *power_log_merge(struct power_log *log, const struct log_options *options, const char *result);

#endif
