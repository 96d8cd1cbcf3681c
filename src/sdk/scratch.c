// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/scratch.h"

#include <fcntl.h>

/* /tmp is often memory. */
static const char *scratch_folder(void)
{
	return secure_getenv("TMPDIR") ?: "/var/tmp";
}

int scratch_open(void)
{
	AUTO_FREE char *path = xasprintf("%s/powerprof-XXXXXX", scratch_folder());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	return fd;
}

FILE *scratch_open_stream(void)
{
	int fd = scratch_open();

	return fd < 0 ? NULL : fdopen(fd, "w+");
}

char *scratch_trouble(int error)
{
	return xasprintf("cannot keep a temporary file in %s: %s; TMPDIR names another folder",
			 scratch_folder(), strerror(error));
}
