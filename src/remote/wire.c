// SPDX-License-Identifier: GPL-2.0-only
#include "remote/wire.h"

#include <errno.h>
#include <fcntl.h>

size_t packet_parse(struct packet *packet, const uint8_t *bytes, size_t size)
{
	if (size < PACKET_HEADER_BYTES)
		return 0;
	*packet = (struct packet){ bytes[0], bytes[1], bytes + PACKET_HEADER_BYTES,
				   bytes[2] | bytes[3] << 8 };
	return size - PACKET_HEADER_BYTES < packet->size ? 0 : PACKET_HEADER_BYTES + packet->size;
}

char *packet_text(const struct packet *packet)
{
	return xasprintf("%.*s", (int)packet->size, packet->payload);
}

void wire_init(struct wire *wire, int in, int out)
{
	*wire = (struct wire){ .in = in, .out = out };
	fcntl(in, F_SETFL, O_NONBLOCK);
	fcntl(out, F_SETFL, O_NONBLOCK);
}

void wire_release(struct wire *wire)
{
	shut(&wire->in);
	shut(&wire->out);
	buffer_release(&wire->received);
	buffer_release(&wire->unsent);
}

void wire_send(struct wire *wire, enum packet_type type, int number, const void *payload,
	       size_t size)
{
	const uint8_t *rest = payload ?: "";

	do {
		size_t part = MIN(size, PACKET_MOST_BYTES);
		uint8_t header[PACKET_HEADER_BYTES] = { type, number, part & 0xff, part >> 8 };

		buffer_add(&wire->unsent, header, sizeof(header));
		buffer_add(&wire->unsent, rest, part);
		rest += part;
		size -= part;
	} while (size);
}

static void receive(struct wire *wire)
{
	uint8_t bytes[PACKET_MOST_BYTES];
	ssize_t size = read(wire->in, bytes, sizeof(bytes));

	if (size > 0)
		buffer_add(&wire->received, bytes, size);
	else
		wire->closed |= !size || (errno != EAGAIN && errno != EINTR);
}

void wire_flush(struct wire *wire)
{
	/* The other end's last words may still be on their way, so this closes nothing. */
	if (!buffer_write(&wire->unsent, wire->out, SIZE_MAX))
		buffer_release(&wire->unsent);
}

void wire_wait(struct wire *wire, struct pollfd *others, size_t count, int timeout_ms)
{
	struct pollfd all[2 + count];

	all[0] = (struct pollfd){ .fd = wire->closed ? -1 : wire->in, .events = POLLIN };
	all[1] = (struct pollfd){ .fd = wire->unsent.size ? wire->out : -1, .events = POLLOUT };
	for (size_t i = 0; i < count; i++)
		all[2 + i] = (struct pollfd){ .fd = others[i].fd, .events = others[i].events };
	poll(all, ARRAY_SIZE(all), timeout_ms);
	for (size_t i = 0; i < count; i++)
		others[i].revents = all[2 + i].revents;
	if (all[0].revents)
		receive(wire);
	if (all[1].revents)
		wire_flush(wire);
}

bool wire_next(struct wire *wire, struct packet *packet)
{
	size_t size = packet_parse(packet, wire->received.bytes, wire->received.size);

	if (size)
		buffer_drop(&wire->received, size);
	return size;
}
