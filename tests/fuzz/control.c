// SPDX-License-Identifier: GPL-2.0-only
/*
 * An input is the messages to a collection's socket, one to a line. A line's first byte says what
 * the client does after it has sent the rest. Whatever they do, the result must be whole.
 */
#include "analysis/fold.h"
#include "boot/files.h"
#include "collect/session.h"
#include "harness.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#define MAX_CLIENTS 32

enum manners {
	READS_THE_REPLY,
	HANGS_UP,
	SENDS_IT_AGAIN,
	STOPS_LISTENING,
	MANNERS
};

static void serve(struct session *session)
{
	while (session_running(session) &&
	       poll(&(struct pollfd){ session->loop.epoll, .events = POLLIN }, 1, 0) > 0)
		loop_turn(&session->loop);
}

/* Returns the socket, if the client keeps it. */
static int play_client(struct session *session, enum manners manners, const void *message,
		       size_t size)
{
	struct sockaddr_un address = { AF_UNIX, RESULT "/control" };
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	char reply[CONTROL_MESSAGE_BYTES];

	REQUIRE(!connect(fd, (struct sockaddr *)&address, sizeof(address)));
	for (int times = manners == SENDS_IT_AGAIN ? 2 : 1; times--;)
		send(fd, message, size, MSG_NOSIGNAL);
	if (manners == STOPS_LISTENING)
		shutdown(fd, SHUT_RD);
	if (manners == HANGS_UP) {
		close(fd);
		fd = -1;
	}
	serve(session);
	if (manners == READS_THE_REPLY && session_running(session))
		REQUIRE(recv(fd, reply, sizeof(reply), 0) > 0);
	return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* Of no type, so that no plugin takes part. */
	struct collect_options options = { .result_pattern = RESULT, .type_names = "" };
	const uint8_t *end = data + size;
	int clients[MAX_CLIENTS], count = 0;
	struct session session;
	struct fold fold;

	folder_remove(RESULT);
	REQUIRE(!session_begin(&session, &options, NULL) && !session.control_error);
	while (data < end && count < MAX_CLIENTS && session_running(&session)) {
		enum manners manners = *data++ % MANNERS;
		const uint8_t *line_end = memchr(data, '\n', end - data) ?: end;

		clients[count++] = play_client(&session, manners, data, line_end - data);
		data = MIN(line_end + 1, end);
	}
	session_finish(&session);
	session_release(&session);
	while (count)
		close_descriptor(&clients[--count]);

	REQUIRE(!fold_result(&fold, &(struct fold_options){ .range_to = FOREVER }, RESULT));
	REQUIRE(catalog_is_complete(&fold.catalog));
	fold_release(&fold);
	REQUIRE(!run_powerprof("-report phases -r " RESULT));
	return 0;
}
