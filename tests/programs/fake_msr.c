// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded, it stands in for /dev/cpu/N/msr: the register at ADDRESS is the decimal number in
 * $FAKE_MSR/N/ADDRESS. A CPU without a folder is offline, and a missing register gives EIO.
 */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_FDS 1024

static int cpu_of[MAX_FDS]; /* plus 1 */

int open(const char *file, int oflag, ...)
{
	int is_msr = !strncmp(file, "/dev/cpu/", strlen("/dev/cpu/")), fd;
	va_list args;

	va_start(args, oflag);
	fd = (int)syscall(SYS_openat, AT_FDCWD, is_msr ? "/dev/null" : file, oflag,
			  va_arg(args, int));
	va_end(args);
	if (fd >= 0 && fd < MAX_FDS)
		cpu_of[fd] = is_msr ? (int)strtol(file + strlen("/dev/cpu/"), NULL, 10) + 1 : 0;
	return fd;
}

ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset)
{
	char path[4096], text[32] = "";
	unsigned long long value;
	FILE *file;

	if (fd < 0 || fd >= MAX_FDS || !cpu_of[fd])
		return syscall(SYS_pread64, fd, buf, nbytes, offset);
	snprintf(path, sizeof(path), "%s/%d/%#lx", getenv("FAKE_MSR"), cpu_of[fd] - 1,
		 (long)offset);
	file = fopen(path, "re");
	if (!file) {
		*strrchr(path, '/') = '\0';
		errno = access(path, F_OK) ? ENXIO : EIO;
		return -1;
	}
	value = fgets(text, sizeof(text), file) ? strtoull(text, NULL, 10) : 0;
	fclose(file);
	memcpy(buf, &value, sizeof(value));
	return sizeof(value);
}
