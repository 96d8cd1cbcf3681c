// SPDX-License-Identifier: GPL-2.0-only
#include "collect/control.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <utlist.h>

#define SOCKET_NAME "control"
/* Far longer than any command takes, for a collector that is stopped. */
#define REPLY_TIMEOUT_S 30

struct control_client {
	struct watch watch;
	struct control *control;
	int fd;
	bool waiting;
	struct control_client *next;
};

/* Through the descriptor, as a socket's path may have only 107 bytes. */
static struct sockaddr_un address_in(int folder)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" SOCKET_NAME,
		 folder);
	return address;
}

static void dismiss(struct control *control, struct control_client *client, const char *reply)
{
	/* With its NUL, so that an empty reply differs from a closed socket. */
	send(client->fd, reply, strlen(reply) + 1, MSG_NOSIGNAL);
	close(client->fd);
	LL_DELETE(control->clients, client);
	free(client);
}

static void on_command(struct watch *watch)
{
	struct control_client *client = container_of(watch, struct control_client, watch);
	char command[CONTROL_MESSAGE_BYTES + 1] = "";
	AUTO_FREE char *reply = NULL;

	if (client->waiting ||
	    (recv(client->fd, command, sizeof(command) - 1, 0) < 0 && errno == EAGAIN))
		return;
	reply = client->control->handle(client->control, command);
	client->waiting = !reply;
	if (reply)
		dismiss(client->control, client, reply);
}

static void on_connection(struct watch *watch)
{
	struct control *control = container_of(watch, struct control, watch);
	int fd;

	while ((fd = accept4(control->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0) {
		struct control_client *client = xcalloc(1, sizeof(*client));

		*client = (struct control_client){ .watch.ready = on_command,
						   .control = control,
						   .fd = fd };
		LL_PREPEND(control->clients, client);
		loop_watch(control->loop, fd, &client->watch);
	}
}

int control_open(struct control *control, struct loop *loop, int folder, const struct user *owner)
{
	struct sockaddr_un address = address_in(folder);
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), error;

	control->watch.ready = on_connection;
	/* On Linux, the mode of an unbound socket becomes its file's. */
	if (fd < 0 || fchmod(fd, 0600) || bind(fd, (struct sockaddr *)&address, sizeof(address)) ||
	    listen(fd, SOMAXCONN) || loop_watch(loop, fd, &control->watch)) {
		error = errno;
		close_descriptor(&fd);
		return error;
	}
	control->loop = loop;
	control->folder = folder;
	control->listener = fd;
	return fchownat(folder, SOCKET_NAME, owner->uid, owner->gid, AT_SYMLINK_NOFOLLOW) ? errno
											  : 0;
}

void control_close(struct control *control)
{
	if (!control->loop)
		return;
	unlinkat(control->folder, SOCKET_NAME, 0);
	close(control->listener);
	while (control->clients)
		dismiss(control, control->clients, control->clients->waiting ? "" : CONTROL_ENDED);
	control->loop = NULL;
}

int control_begin(const char *result, const char *command)
{
	int folder = open(result, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int fd = folder < 0 ? -1 : socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct timeval timeout = { .tv_sec = REPLY_TIMEOUT_S };
	struct sockaddr_un address = address_in(folder);
	bool failed = fd < 0 ||
		      setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)) ||
		      connect(fd, (struct sockaddr *)&address, sizeof(address)) ||
		      send(fd, command, strlen(command), MSG_NOSIGNAL) < 0;
	int error = errno;

	close_descriptor(&folder);
	if (failed)
		close_descriptor(&fd);
	errno = error;
	return failed ? -1 : fd;
}

int control_send(const char *result, const char *command, char **reply)
{
	AUTO_CLOSE int fd = control_begin(result, command);
	char text[CONTROL_MESSAGE_BYTES + 1] = "";
	ssize_t length = fd < 0 ? -1 : recv(fd, text, sizeof(text) - 1, 0);

	if (length <= 0)
		return length ? errno : ECONNRESET;
	*reply = xstrdup(text);
	return 0;
}
