/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IMPORT_UNPACK_H
#define IMPORT_UNPACK_H

#include "import/bytes.h"

/* As struct importer's unpack(). A copy ends early if "is_trace" rejects its start. */
char *unpack_file(int *fd, bool (*is_trace)(struct bytes head));

#endif
