// SPDX-License-Identifier: GPL-2.0-only
/* An input is all that a target sends after its greeting. No connection is made. */
#include "analysis/fold.h"
#include "harness.h"
#include "remote/client.h"

#include <fcntl.h>

static int open_sink(void)
{
	return open("sink", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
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
	return 0;
}
