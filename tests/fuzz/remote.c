// SPDX-License-Identifier: GPL-2.0-only
/* An input is all that a target sends: up to its greeting, or after it. No connection is made. */
#include "analysis/fold.h"
#include "harness.h"
#include "remote/client.h"

#include <ctype.h>
#include <fcntl.h>

static int open_sink(void)
{
	return open("sink", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

static void hear_login(const uint8_t *data, size_t size)
{
	struct link link = { .address = &(struct address){ .login = "target" },
			     .wire = { .in = -1, .out = -1, .closed = true } };

	buffer_add(&link.wire.received, data, size);
	capture_begin();
	free(install_and_start(&link, (struct places){ 0 }, false));
	capture_end();
	wire_release(&link.wire);
}

static void take_packets(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fetched = open_sink();
	struct pollfd ready[APP_STREAMS];
	struct address address = { .login = "target" };
	struct client client;
	struct packet packet;
	struct fold fold;

	fold_init(&fold, &(struct fold_options){ .range_to = FOREVER }, FOREVER);
	client_init(&client);
	client.link.address = &address;
	client.observer = &fold.sink;
	client.recording = open_sink();
	client.file = fetched;
	client.command_number = 1;
	streams_init(&client.streams, &client.link.wire, (int[]){ -1, open_sink(), -1 }, true);

	capture_begin();
	for (size_t used; (used = packet_parse(&packet, data, size)); data += used, size -= used) {
		REQUIRE(used <= size);
		if (!client_take(&client, &packet))
			break;
		streams_watch(&client.streams, ready);
		poll(ready, APP_STREAMS, 0);
		streams_serve(&client.streams, ready);
	}
	capture_end();

	client_release(&client);
	buffer_release(&client.link.held);
	buffer_release(&client.link.wire.unsent);
	fold_release(&fold);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* No packet's type is a letter. */
	if (size && isalpha(*data))
		hear_login(data, size);
	else
		take_packets(data, size);
	return 0;
}
