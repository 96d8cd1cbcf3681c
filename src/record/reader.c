// SPDX-License-Identifier: GPL-2.0-only
#include "record/reader.h"

#include "record/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#define SEARCH_BYTES 65536

struct reader {
	int fd;
	off_t offset, size;
	uint32_t next_sequence;
	uint64_t horizon;
	struct decoder *decoder;
	uint8_t payload[MAX_PAYLOAD_BYTES];
};

/* Moves *offset to the next intact header, or to where one may yet be written. */
static bool find_header(struct reader *reader, off_t *offset, struct chunk_header *header)
{
	uint8_t *bytes = reader->payload, *end;

	for (size_t wanted = CHUNK_HEADER_SIZE;; wanted = SEARCH_BYTES) {
		ssize_t length = pread(reader->fd, bytes, wanted, *offset);

		if (length < CHUNK_HEADER_SIZE)
			return false;
		end = bytes + length - CHUNK_HEADER_SIZE + 1;
		for (const uint8_t *at = bytes; (at = memchr(at, CHUNK_MAGIC[0], end - at)); at++) {
			if (chunk_header_decode(header, at) &&
			    header->payload_size <= MAX_PAYLOAD_BYTES) {
				*offset += at - bytes;
				return true;
			}
		}
		*offset += end - bytes;
	}
}

/* Finds the horizon from the headers alone. Returns NULL, or why this cannot be read. */
static char *survey(struct reader *reader, const char *result)
{
	struct chunk_header header;
	bool any = false;

	for (off_t offset = 0; find_header(reader, &offset, &header); any = true) {
		if (header.major > FORMAT_MAJOR)
			return xasprintf(
				"%s is in result format %u.%u; this powerprof reads up to %u.x",
				result, header.major, header.minor, FORMAT_MAJOR);
		offset += CHUNK_HEADER_SIZE + header.payload_size;
		if (offset <= reader->size)
			reader->horizon = MAX(reader->horizon, header.watermark);
	}
	if (any || reader_is_live(reader))
		return NULL;
	return xasprintf("%s holds no readable data: its recording is %s", result,
			 reader->size ? "damaged, or not powerprof's" : "empty");
}

static bool holds(const char *folder, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, name);

	return !access(path, F_OK);
}

static char *why_unopened(const char *result, int error)
{
	if ((error != ENOENT && error != ENOTDIR) || access(result, F_OK))
		return xasprintf("cannot open the result %s: %s", result, strerror(error));
	if (holds(result, RUNS_NAME))
		return xasprintf("%s holds several runs; name one, such as %s/%srun-001", result,
				 result, holds(result, "A") ? "A/" : "");
	return xasprintf("%s is not a result folder: it has no file named " RECORDING_NAME, result);
}

struct reader *reader_open(const char *result, char **error)
{
	return reader_open_file(result, RECORDING_NAME, error);
}

struct reader *reader_open_file(const char *result, const char *name, char **error)
{
	AUTO_FREE char *path = xasprintf("%s/%s", result, name);
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct reader *reader;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || !S_ISREG(status.st_mode)) {
		*error = why_unopened(result, fd < 0 ? errno : ENOENT);
		close_descriptor(&fd);
		return NULL;
	}
	reader = xcalloc(1, sizeof(*reader));
	reader->fd = fd;
	reader->size = status.st_size;
	reader->decoder = decoder_new();
	*error = survey(reader, result);
	if (!*error)
		return reader;
	reader_close(reader);
	return NULL;
}

void reader_close(struct reader *reader)
{
	if (!reader)
		return;
	close(reader->fd);
	decoder_free(reader->decoder);
	free(reader);
}

uint64_t reader_horizon(const struct reader *reader)
{
	return reader->horizon;
}

static bool is_wanted(struct record_sink *sink, const struct chunk_header *header)
{
	if (!header->payload_size || header->stream >= STREAM_COUNT)
		return false;
	return header->stream != STREAM_DETAIL || !sink->wants_detail ||
	       sink->wants_detail(sink, header->last);
}

bool reader_step(struct reader *reader, struct record_sink *sink)
{
	off_t start = reader->offset;
	struct chunk_header header;
	bool found = find_header(reader, &start, &header);

	if (start != reader->offset) {
		sink->damage(sink, start - reader->offset);
		reader->offset = start;
		if (found)
			reader->next_sequence = MAX(reader->next_sequence, header.sequence);
	}
	if (!found || pread(reader->fd, reader->payload, header.payload_size,
			    start + CHUNK_HEADER_SIZE) != (ssize_t)header.payload_size)
		return false;

	reader->offset += CHUNK_HEADER_SIZE + header.payload_size;
	if (header.sequence != reader->next_sequence)
		sink->damage(sink, 0);
	/* A chunk that comes again would count twice. */
	if (header.sequence < reader->next_sequence)
		return true;
	reader->next_sequence = header.sequence + 1;
	if (is_wanted(sink, &header) &&
	    !decode_payload(reader->decoder, reader->payload, header.payload_size, sink)) {
		sink->damage(sink, CHUNK_HEADER_SIZE + header.payload_size);
	}
	if (header.watermark)
		sink->watermark(sink, header.watermark);
	return true;
}

double reader_progress(const struct reader *reader)
{
	return reader->offset < reader->size ? (double)reader->offset / (double)reader->size : 1;
}

bool reader_is_live(const struct reader *reader)
{
	if (flock(reader->fd, LOCK_SH | LOCK_NB))
		return errno == EWOULDBLOCK;
	flock(reader->fd, LOCK_UN);
	return false;
}
