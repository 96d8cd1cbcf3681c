/* SPDX-License-Identifier: GPL-2.0-only */
/* Other tools' traces as records. It is a module, loaded only for -import. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "record/format.h"

struct import_options {
	const char *name;	  /* of the file, as the result's title */
	const char *sample_event; /* which of a perf.data's events gives hotspots, or NULL */
};

/* Each "fd" is a regular file. Each message is the caller's to free. */
struct importer {
	/* Replaces a pipe or a packed file by a nameless copy. Returns NULL, or a message. */
	char *(*unpack)(int *fd);
	/* Whether the file starts as a trace does. */
	bool (*recognises)(int fd);
	/* Gives the sink's record() and watermark() a whole run. Returns NULL, or a message. */
	char *(*import)(int fd, const struct import_options *options, struct record_sink *sink);
};

extern const struct importer powerprof_importer;

#endif
