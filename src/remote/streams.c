// SPDX-License-Identifier: GPL-2.0-only
#include "remote/streams.h"

#include <errno.h>
#include <limits.h>

#define STREAM_STEP ((size_t)PACKET_MOST_BYTES)
#define STREAM_WINDOW (4 * STREAM_STEP)
/* The most that a pipe holds. It bounds the last reads, as the app's children may write on. */
#define MOST_LEFT (1UL << 20)
#define MOST_QUEUED (STREAM_WINDOW + MOST_LEFT + 2 * STREAM_STEP)

void streams_init(struct streams *streams, struct wire *wire, const int fds[APP_STREAMS],
		  bool is_host)
{
	streams->wire = wire;
	for (int i = 0; i < APP_STREAMS; i++) {
		streams->all[i] = (struct app_stream){ .fd = fds[i],
						       .is_read = is_host == (i == STDIN_FILENO) };
		if (fds[i] < 0)
			wire_send(wire, PACKET_CLOSE, i, NULL, 0);
	}
}

static void close_one(struct app_stream *stream)
{
	shut(&stream->fd);
	buffer_release(&stream->queue);
}

void streams_release(struct streams *streams)
{
	for (int i = 0; streams->wire && i < APP_STREAMS; i++)
		close_one(&streams->all[i]);
}

static void give_up(struct streams *streams, int number)
{
	close_one(&streams->all[number]);
	wire_send(streams->wire, PACKET_CLOSE, number, NULL, 0);
}

void streams_watch(const struct streams *streams, struct pollfd fds[APP_STREAMS])
{
	for (int i = 0; i < APP_STREAMS; i++) {
		const struct app_stream *stream = &streams->all[i];
		bool wanted = stream->is_read ? MAX(stream->unconfirmed,
						    streams->wire->unsent.size) < STREAM_WINDOW
					      : stream->queue.size > 0;

		fds[i] = (struct pollfd){ .fd = wanted ? stream->fd : -1,
					  .events = stream->is_read ? POLLIN : POLLOUT };
	}
}

/* Returns how much there was. */
static size_t read_some(struct streams *streams, int number)
{
	struct app_stream *stream = &streams->all[number];
	uint8_t bytes[STREAM_STEP];
	ssize_t size = read(stream->fd, bytes, sizeof(bytes));

	if (size > 0) {
		wire_send(streams->wire, PACKET_DATA, number, bytes, size);
		stream->unconfirmed += size;
		return size;
	}
	if (!size || (errno != EAGAIN && errno != EINTR))
		give_up(streams, number);
	return 0;
}

static void write_some(struct streams *streams, int number)
{
	struct app_stream *stream = &streams->all[number];
	size_t before = stream->queue.size;
	/* The host's streams are shared, so they must stay blocking. This much never blocks. */
	bool has_failed = !buffer_write(&stream->queue, stream->fd, PIPE_BUF);

	if (has_failed && errno != EPIPE)
		streams->write_error = errno;
	if (has_failed || (stream->ending && !stream->queue.size)) {
		give_up(streams, number);
		return;
	}
	stream->unconfirmed += before - stream->queue.size;
	if (stream->unconfirmed >= STREAM_STEP) {
		stream->unconfirmed -= STREAM_STEP;
		wire_send(streams->wire, PACKET_TAKEN, number, NULL, 0);
	}
}

void streams_serve(struct streams *streams, const struct pollfd fds[APP_STREAMS])
{
	for (int i = 0; i < APP_STREAMS; i++) {
		if (!fds[i].revents || streams->all[i].fd < 0)
			continue;
		if (streams->all[i].is_read)
			read_some(streams, i);
		else
			write_some(streams, i);
	}
}

bool streams_take(struct streams *streams, const struct packet *packet)
{
	struct app_stream *stream;

	if (!streams->wire || packet->number >= APP_STREAMS)
		return false;
	stream = &streams->all[packet->number];
	switch (packet->type) {
	case PACKET_DATA:
		if (stream->is_read || stream->queue.size > MOST_QUEUED)
			return false;
		if (stream->fd >= 0)
			buffer_add(&stream->queue, packet->payload, packet->size);
		return true;
	case PACKET_TAKEN:
		stream->unconfirmed -= MIN(stream->unconfirmed, STREAM_STEP);
		return stream->is_read;
	case PACKET_CLOSE:
		stream->ending = true;
		if (!stream->queue.size)
			close_one(stream);
		return true;
	default:
		return false;
	}
}

void streams_finish(struct streams *streams)
{
	for (int i = 0; i < APP_STREAMS; i++) {
		struct app_stream *stream = &streams->all[i];
		size_t sum = 0, size = stream->is_read;

		for (; size && stream->fd >= 0 && sum < MOST_LEFT; sum += size)
			size = read_some(streams, i);
		give_up(streams, i);
	}
}

bool streams_have_more_to_write(const struct streams *streams)
{
	for (int i = 0; i < APP_STREAMS; i++)
		if (streams->all[i].queue.size)
			return true;
	return false;
}
