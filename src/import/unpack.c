// SPDX-License-Identifier: GPL-2.0-only
/* Copies what cannot be read in place: a pipe, a gzip file, and what atrace -z packed. */
#include "import/unpack.h"

#include "import/input.h"
#include "sdk/scratch.h"

#include <errno.h>
#include <sys/stat.h>

#define ZLIB_CONST
#include <zlib.h>

#define BLOCK_BYTES 65536
#define GZIP_MAGIC "\x1f\x8b"
/* Before its mark, atrace prints its progress and a few warnings at most. */
#define ATRACE_LEAD_BYTES 4096
/* Deflate with a window of 32 KiB, and the default level. */
#define ATRACE_MAGIC "\x78\x9c"

struct copy {
	int fd;
	bool (*is_trace)(struct bytes head);
	bool has_begun;
	char *error;
};

/* Returns whether to go on. What is no trace may never end. */
static bool add_block(struct copy *copy, const char *block, size_t size)
{
	bool is_first = !copy->has_begun;

	copy->has_begun = true;
	if (is_first)
		copy->fd = scratch_open();
	if (copy->fd < 0 || write_whole(copy->fd, block, size))
		copy->error = scratch_trouble(errno);
	return !copy->error && (!is_first || copy->is_trace((struct bytes){ block, block + size }));
}

static void fail_past(struct copy *copy, uint64_t offset, const char *reason)
{
	copy->error = copy->error
			      ?: xasprintf("cannot read it past byte %llu: %s",
					   (unsigned long long)offset, reason);
}

/* It passes on unchanged what is not compressed. */
static void copy_gzip(struct copy *copy, int fd)
{
	gzFile from = gzdopen(dup(fd), "r");
	char block[BLOCK_BYTES];
	struct bytes reason;
	int length, status = Z_MEM_ERROR;

	gzbuffer(from, BLOCK_BYTES / 2);
	do
		length = gzread(from, block, sizeof(block));
	while (length >= 0 && add_block(copy, block, length) && length);
	reason = bytes_of(gzerror(from, &status) ?: "out of memory");
	/* zlib puts the descriptor's number before its reason. */
	bytes_skip_past(&reason, ": ");
	if (status != Z_OK)
		fail_past(copy, gzoffset(from), reason.at);
	gzclose(from);
}

/* Moves to the packed trace, if there is one. adb may have put "returns" before every \n. */
static bool find_atrace(struct input *input, size_t *returns)
{
	struct bytes lead;

	input_need(input, ATRACE_LEAD_BYTES);
	lead = (struct bytes){ input->held.at,
			       input->held.at + MIN(bytes_size(input->held), ATRACE_LEAD_BYTES) };
	if (!bytes_skip_past(&lead, "TRACE:"))
		return false;
	for (*returns = 0; *returns < 2 && bytes_skip(&lead, "\r");)
		++*returns;
	input->held.at = lead.at + 1;
	return bytes_start_with(lead, "\n" ATRACE_MAGIC);
}

/* The next bytes as atrace wrote them, or none at the end of the file. */
static struct bytes take_unmangled(struct input *input, size_t returns)
{
	const char *line_end = "\r\r\n" + 2 - returns;
	struct bytes rest;

	input_need(input, returns + 1);
	if (bytes_start_with(input->held, line_end))
		input->held.at += returns;
	rest = input->held;
	if (returns && bytes_size(rest))
		rest.end = bytes_before((struct bytes){ rest.at + 1, rest.end }, '\r').end;
	input->held.at = rest.end;
	return rest;
}

static void copy_atrace(struct copy *copy, struct input *input, size_t returns)
{
	char block[BLOCK_BYTES];
	z_stream stream = { 0 };
	int status = inflateInit(&stream);

	do {
		stream.next_out = (Bytef *)block;
		stream.avail_out = sizeof(block);
		while (status == Z_OK && stream.avail_out) {
			if (!stream.avail_in) {
				struct bytes packed = take_unmangled(input, returns);

				stream.next_in = (const Bytef *)packed.at;
				stream.avail_in = bytes_size(packed);
			}
			status = inflate(&stream, Z_NO_FLUSH);
		}
	} while (add_block(copy, block, sizeof(block) - stream.avail_out) && status == Z_OK);
	if (status < 0)
		fail_past(copy, input_place(input) - stream.avail_in,
			  status == Z_BUF_ERROR ? "unexpected end of file"
						: stream.msg ?: zError(status));
	inflateEnd(&stream);
}

static char *replace_by(struct copy *copy, int *fd)
{
	close(*fd);
	*fd = copy->fd;
	return copy->error;
}

char *unpack_file(int *fd, bool (*is_trace)(struct bytes head))
{
	struct copy copy = { -1, .is_trace = is_trace };
	char magic[sizeof(GZIP_MAGIC)] = "";
	struct stat status;
	struct input input;
	size_t returns;
	bool is_atrace;

	if (fstat(*fd, &status) || S_ISDIR(status.st_mode))
		return xstrdup("it is a folder, and not a file");
	if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode))
		return xstrdup("it is a terminal or a device, and neither a file nor a pipe");
	/* The files of tracefs have no size, and a pipe cannot be read at an offset. */
	if (!status.st_size || pread(*fd, magic, 2, 0) < 0 || streq(magic, GZIP_MAGIC)) {
		copy_gzip(&copy, *fd);
		if (replace_by(&copy, fd))
			return copy.error;
		copy = (struct copy){ -1, .is_trace = is_trace };
	}
	input_init(&input, *fd);
	is_atrace = find_atrace(&input, &returns);
	if (is_atrace)
		copy_atrace(&copy, &input, returns);
	input_release(&input);
	return is_atrace ? replace_by(&copy, fd) : NULL;
}
