/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The app's standard streams, at either end of a wire. Only so much of each is under way, so that
 * a reader that stalls holds up its own stream, and never the recording or a Ctrl-C.
 */
#ifndef REMOTE_STREAMS_H
#define REMOTE_STREAMS_H

#include "remote/wire.h"

#define APP_STREAMS 3

struct app_stream {
	int fd; /* -1 once it is closed */
	bool is_read;
	size_t unconfirmed; /* sent and not yet taken; or passed on and not yet said so */
	struct buffer queue;
	bool ending;
};

struct streams {
	struct wire *wire;
	struct app_stream all[APP_STREAMS];
	int write_error; /* that lost data, other than by a reader's leaving */
};

/* It closes "fds", of which any may be -1. The host reads the first, and the agent the others. */
void streams_init(struct streams *streams, struct wire *wire, const int fds[APP_STREAMS],
		  bool is_host);
void streams_release(struct streams *streams);
/* Before and after a wait. */
void streams_watch(const struct streams *streams, struct pollfd fds[APP_STREAMS]);
void streams_serve(struct streams *streams, const struct pollfd fds[APP_STREAMS]);
/* Fails on a packet that is not for the streams, or that breaks their rules. */
bool streams_take(struct streams *streams, const struct packet *packet);
/* Sends what the app has left in its pipes, which must be non-blocking, and closes them. */
void streams_finish(struct streams *streams);
bool streams_have_more_to_write(const struct streams *streams);

#endif
