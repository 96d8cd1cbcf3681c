// SPDX-License-Identifier: GPL-2.0-only
#include "remote/client.h"

#include "collect/files.h"
#include "record/result.h"
#include "report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

/* A collector reports every second. It may be suspended, so silence alone ends nothing. */
#define LONG_SILENCE_NS (15 * NS_PER_S)
#define SIGNAL_PATIENCE_NS (5 * NS_PER_S)
#define COMMAND_PATIENCE_NS (20 * NS_PER_S)
#define HANG_UP_NS (5 * NS_PER_S)

/* Past the data limit, the second's detail that is under way still comes, and counters go on. */
#define BYTES_PAST_LIMIT (64ULL * BYTES_PER_MB)
#define COUNTER_BYTES_PER_S BYTES_PER_MB
#define MOST_FILE_BYTES (2000ULL * BYTES_PER_MB)

static const char *name_of(const struct client *client)
{
	return address_name(client->link.address);
}

static void cut_off(struct client *client, char *why)
{
	if (client->failure)
		free(why);
	else
		client->failure = why;
}

static void interrupt(struct client *client, char *why)
{
	client->interruption = client->link.signal & ~SIGNAL_TO_JOB;
	cut_off(client, why);
}

void client_init(struct client *client)
{
	*client = (struct client){ .recording = -1, .file = -1 };
}

void client_connect(struct client *client, const struct address *address, struct places places,
		    bool quiet)
{
	char *error = link_open(&client->link, address, client->uses_sudo)
			      ?: install_and_start(&client->link, places, quiet);

	if (client->link.signal)
		interrupt(client, xasprintf("interrupted while connecting to %s", name_of(client)));
	cut_off(client, error);
}

static bool is_same_file(int one, int other)
{
	struct stat a, b;

	return !fstat(one, &a) && !fstat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

void client_start(struct client *client, char *const words[], size_t count,
		  const int app_streams[APP_STREAMS])
{
	struct wire *wire = &client->link.wire;
	int output = app_streams[STDOUT_FILENO];

	for (size_t i = 0; i < count; i++)
		wire_send(wire, PACKET_ARGUMENTS, 0, words[i], strlen(words[i]) + 1);
	wire_send(wire, PACKET_START,
		  (is_same_file(output, app_streams[STDERR_FILENO]) ? START_ONE_OUTPUT : 0) |
			  (isatty(output) ? START_TERMINAL_OUTPUT : 0),
		  NULL, 0);
	streams_init(&client->streams, wire, app_streams, true);
	if (client->failure)
		buffer_release(&wire->unsent);
	client->started = client->last_heard = now_ns();
}

static void store(struct client *client, int fd, const struct packet *packet)
{
	int error = write_whole(fd, packet->payload, packet->size);

	if (error && client->runs_app && fd == client->recording) {
		client->write_error = error;
		shut(&client->recording);
	} else if (error) {
		cut_off(client, xasprintf("cannot write the result: %s", strerror(error)));
	}
}

static bool take_recording(struct client *client, const struct packet *packet)
{
	uint64_t seconds = (now_ns() - client->started) / NS_PER_S;

	if (client->recorded)
		return false;
	client->recorded = !packet->size;
	client->recording_bytes += packet->size;
	if (client->data_limit && client->recording_bytes > client->data_limit + BYTES_PAST_LIMIT +
								    seconds * COUNTER_BYTES_PER_S)
		cut_off(client, xasprintf("%s sends far more than -data-limit", name_of(client)));
	else if (client->recording >= 0)
		store(client, client->recording, packet);
	return !client->observer ||
	       unpacker_feed(&client->unpacker, packet->payload, packet->size, client->observer);
}

static bool take_file(struct client *client, const struct packet *packet)
{
	if (client->file < 0)
		return false;
	client->file_bytes += packet->size;
	if (client->file_bytes > MOST_FILE_BYTES)
		cut_off(client, xasprintf("%s sends over %llu MB of binaries; name copies of them "
					  "with -search-dir",
					  name_of(client), MOST_FILE_BYTES / BYTES_PER_MB));
	else if (packet->size)
		store(client, client->file, packet);
	else
		client->file = -1;
	return true;
}

bool client_take(struct client *client, const struct packet *packet)
{
	switch (packet->type) {
	case PACKET_BEGUN:
		if (client->begun)
			return false;
		client->begun = true;
		client->types = packet_text(packet);
		return true;
	case PACKET_RECORDING:
		return take_recording(client, packet);
	case PACKET_TEXT:
		link_print(&client->link, packet->number == STDOUT_FILENO ? stdout : stderr,
			   packet->payload, packet->size);
		return true;
	case PACKET_REPLY:
		if (packet->number && packet->number == client->command_number && !client->reply)
			client->reply = packet_text(packet);
		return true;
	case PACKET_FILE:
		return take_file(client, packet);
	case PACKET_EXIT:
		client->exited = client->recorded = true;
		client->status = packet->number;
		return true;
	default:
		return streams_take(&client->streams, packet);
	}
}

/* Returns whether there were any. It stops where the caller may have to make a result. */
static bool take_packets(struct client *client)
{
	struct packet packet = { 0 };
	bool any = false;

	while (!client->failure && packet.type != PACKET_BEGUN &&
	       wire_next(&client->link.wire, &packet)) {
		any = true;
		if (!client_take(client, &packet))
			cut_off(client,
				xasprintf("%s sends what no collector would", name_of(client)));
	}
	if (any) {
		client->last_heard = now_ns();
		client->give_up_at = 0;
		client->said_silent = false;
	}
	return any;
}

static void take_signal(struct client *client)
{
	struct link *link = &client->link;

	if (!client->passes_signals || client->exited || client->file >= 0 || client->said_silent) {
		interrupt(client, xasprintf("interrupted while waiting for %s", name_of(client)));
		return;
	}
	wire_send(&link->wire, PACKET_SIGNAL, link->signal, NULL, 0);
	client->give_up_at = client->give_up_at ?: now_ns() + SIGNAL_PATIENCE_NS;
	link->signal = 0;
}

static uint64_t silence_is_long_at(const struct client *client)
{
	return client->passes_signals && client->begun && !client->recorded && !client->said_silent
		       ? client->last_heard + LONG_SILENCE_NS
		       : UINT64_MAX;
}

static void notice_silence(struct client *client)
{
	AUTO_FREE char *notice = NULL;

	if (client->link.wire.closed && (!client->exited || client->file >= 0))
		cut_off(client, xasprintf("the connection to %s was lost", name_of(client)));
	if (client->give_up_at && now_ns() >= client->give_up_at)
		cut_off(client, xasprintf("%s does not answer", name_of(client)));
	if (client->failure || now_ns() < silence_is_long_at(client))
		return;
	client->said_silent = true;
	notice = xasprintf("powerprof: %s is silent, and may be suspended or cut off. Ctrl-C gives "
			   "up, and keeps what arrived\n",
			   name_of(client));
	link_print(&client->link, stderr, (const uint8_t *)notice, strlen(notice));
}

static int timeout_ms(const struct client *client, uint64_t deadline)
{
	deadline = MIN(deadline, MIN(silence_is_long_at(client), client->give_up_at ?: UINT64_MAX));
	if (client->link.wire.closed)
		return 0;
	if (deadline == UINT64_MAX)
		return -1;
	return (int)((deadline - MIN(deadline, now_ns())) / NS_PER_MS + 1);
}

static bool turn_until(struct client *client, int other, uint64_t deadline)
{
	struct pollfd fds[APP_STREAMS + 1];

	if (client->failure || take_packets(client))
		return false;
	streams_watch(&client->streams, fds);
	fds[APP_STREAMS] = (struct pollfd){ .fd = other, .events = POLLIN };
	link_wait(&client->link, fds, ARRAY_SIZE(fds), timeout_ms(client, deadline));
	streams_serve(&client->streams, fds);
	if (client->link.signal)
		take_signal(client);
	if (!take_packets(client))
		notice_silence(client);
	return fds[APP_STREAMS].revents;
}

bool client_turn(struct client *client, int other)
{
	return turn_until(client, other, UINT64_MAX);
}

void client_tell(struct client *client, const char *command)
{
	wire_send(&client->link.wire, PACKET_COMMAND, 0, command, strlen(command));
}

void client_stop(struct client *client)
{
	client_tell(client, "stop");
	client->give_up_at = now_ns() + SIGNAL_PATIENCE_NS;
}

char *client_ask(struct client *client, const char *command)
{
	uint64_t deadline = now_ns() + COMMAND_PATIENCE_NS;

	set_text(&client->reply, NULL);
	client->command_number = client->command_number % UINT8_MAX + 1;
	wire_send(&client->link.wire, PACKET_COMMAND, client->command_number, command,
		  strlen(command));
	while (!client->reply && !client->failure && !client->exited && now_ns() < deadline)
		turn_until(client, -1, deadline);
	return client->reply	? xstrdup(client->reply)
	       : client->exited ? xstrdup("!the collection has ended")
				: xasprintf("!%s does not answer", name_of(client));
}

void client_fetch(struct client *client, int folder, const char *name, const char *path)
{
	AUTO_FREE char *request = xasprintf("%s%c%s", name, '\0', path);
	AUTO_CLOSE int fd = client->failure ? -1
					    : openat(folder, basename(name),
						     O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	uint64_t before = client->file_bytes;

	if (fd < 0) {
		if (errno != EEXIST)
			cut_off(client, xasprintf("cannot write the result: %s", strerror(errno)));
		return;
	}
	result_hand_over(folder, fd);
	client->file = fd;
	wire_send(&client->link.wire, PACKET_WANT, 0, request, strlen(name) + 1 + strlen(path));
	while (client->file >= 0 && !client->failure)
		client_turn(client, -1);
	if (client->file >= 0 || client->file_bytes == before)
		unlinkat(folder, basename(name), 0);
	client->file = -1;
}

/* What the app wrote before a connection was lost is still its output. */
static void flush_streams(struct client *client)
{
	struct pollfd fds[APP_STREAMS];

	client->link.wire.closed |= client->failure != NULL;
	while (!client->link.signal && streams_have_more_to_write(&client->streams)) {
		streams_watch(&client->streams, fds);
		fds[STDIN_FILENO].fd = -1;
		link_wait(&client->link, fds, ARRAY_SIZE(fds), -1);
		buffer_release(&client->link.wire.received);
		streams_serve(&client->streams, fds);
	}
}

void client_finish(struct client *client)
{
	while (!client->exited && !client->failure)
		client_turn(client, -1);
	flush_streams(client);
	if (!client->failure)
		wire_send(&client->link.wire, PACKET_DONE, 0, NULL, 0);
	link_close(&client->link, client->failure ? 0 : HANG_UP_NS);
}

void client_release(struct client *client)
{
	link_close(&client->link, 0);
	streams_release(&client->streams);
	unpacker_release(&client->unpacker);
	shut(&client->recording);
	free(client->types);
	free(client->failure);
	free(client->reply);
}
