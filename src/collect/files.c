// SPDX-License-Identifier: GPL-2.0-only
#include "collect/files.h"

#include <errno.h>
#include <ftw.h>

int copy_rest(int from, int to)
{
	uint8_t bytes[16384];
	ssize_t size;
	int error = 0;

	while (!error && (size = read(from, bytes, sizeof(bytes))))
		error = size < 0 ? errno : write_whole(to, bytes, size);
	return error;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
			__attribute__((unused)) int type, __attribute__((unused)) struct FTW *place)
{
	return remove(path);
}

int folder_remove(const char *path)
{
	return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) && errno != ENOENT ? errno : 0;
}
