// SPDX-License-Identifier: GPL-2.0-only
#include "remote/agent.h"

#include "collect/control.h"
#include "collect/privilege.h"
#include "collect/workload.h"
#include "record/format.h"
#include "remote/child.h"
#include "remote/spool.h"
#include "remote/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

/* With this much waiting for the connection, nothing more is read. */
#define MOST_UNSENT (2 * (size_t)PACKET_MOST_BYTES)

/* What the agent reads and sends on, besides the app's streams. */
enum source {
	FROM_PROGRESS,
	FROM_RECORDING,
	FROM_OUTPUT,
	FROM_ERRORS,
	FROM_REPLY,
	FROM_FILE,
	SOURCES
};

struct agent {
	struct wire wire;
	struct streams streams;
	struct child child;
	int sources[SOURCES];
	int signals;
	uint8_t reply_number;
	char *result, *remove_when_done;
	bool done;
};

int errand_send_result(const struct errand *errand, const char *result, const char *types,
		       const char *remove)
{
	AUTO_FREE char *path = xasprintf("%s/" RECORDING_NAME, result);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return errno;
	dprintf(errand->relay.progress, "%s%c%s%c%s", types, '\0', result, '\0', remove ?: "");
	return copy_rest(fd, errand->relay.recording);
}

/* A collector says only that it has begun, with one NUL. */
static void take_progress(struct agent *agent, const char *types, size_t size)
{
	const char *result = types + strlen(types) + 1;

	if (result < types + size) {
		set_text(&agent->result, result);
		set_text(&agent->remove_when_done, result + strlen(result) + 1);
	}
	wire_send(&agent->wire, PACKET_BEGUN, 0, types, strlen(types));
}

/* Returns whether there may be more at once. */
static bool pass_on(struct agent *agent, enum source source)
{
	char bytes[PACKET_MOST_BYTES];
	/* With room to end the texts of FROM_PROGRESS. */
	ssize_t size = read(agent->sources[source], bytes, sizeof(bytes) - 2);
	struct wire *wire = &agent->wire;

	if (size < 0 && errno == EAGAIN)
		return false;
	size = MAX(size, 0);
	bytes[size] = bytes[size + 1] = '\0';
	if (source == FROM_RECORDING || source == FROM_FILE)
		wire_send(wire, source == FROM_FILE ? PACKET_FILE : PACKET_RECORDING, 0, bytes,
			  size);
	else if (source == FROM_REPLY)
		wire_send(wire, PACKET_REPLY, agent->reply_number, size ? bytes : CONTROL_ENDED,
			  size ? (size_t)size : strlen(CONTROL_ENDED));
	else if (size && source == FROM_PROGRESS)
		take_progress(agent, bytes, size);
	else if (size)
		wire_send(wire, PACKET_TEXT, source == FROM_OUTPUT ? STDOUT_FILENO : STDERR_FILENO,
			  bytes, size);
	if (!size || source == FROM_REPLY)
		shut(&agent->sources[source]);
	return agent->sources[source] >= 0;
}

static void take_command(struct agent *agent, const struct packet *packet)
{
	AUTO_FREE char *command = packet_text(packet);
	int fd = control_begin(agent->result, command);

	if (!packet->number) {
		/* A folder on some file systems can have no socket. */
		if (fd < 0 && streq(command, "stop"))
			child_signal(&agent->child, SIGTERM, false);
		shut(&fd);
		wire_send(&agent->wire, PACKET_REPLY, 0, NULL, 0);
		return;
	}
	shut(&agent->sources[FROM_REPLY]);
	agent->sources[FROM_REPLY] = fd;
	agent->reply_number = packet->number;
	if (fd < 0)
		pass_on(agent, FROM_REPLY);
}

static int open_plain_file(const char *path)
{
	struct stat status;

	return stat(path, &status) || !S_ISREG(status.st_mode) ? -1
							       : open(path, O_RDONLY | O_CLOEXEC);
}

static void take_want(struct agent *agent, const struct packet *packet)
{
	AUTO_FREE char *name = packet_text(packet), *kept = xasprintf("%s/%s", agent->result, name);
	size_t skipped = MIN(strlen(name) + 1, packet->size);
	AUTO_FREE char *path = packet_text(&(struct packet){ .payload = packet->payload + skipped,
							     .size = packet->size - skipped });
	int *file = &agent->sources[FROM_FILE];

	shut(file);
	*file = open_plain_file(kept);
	*file = *file < 0 ? open_plain_file(path) : *file;
	pass_on(agent, FROM_FILE);
}

static void take_packet(struct agent *agent, const struct packet *packet)
{
	if (packet->type == PACKET_SIGNAL) {
		child_signal(&agent->child, packet->number & ~SIGNAL_TO_JOB,
			     packet->number & SIGNAL_TO_JOB);
		wire_send(&agent->wire, PACKET_REPLY, 0, NULL, 0);
	} else if (packet->type == PACKET_COMMAND) {
		take_command(agent, packet);
	} else if (packet->type == PACKET_WANT) {
		take_want(agent, packet);
	} else if (packet->type == PACKET_DONE) {
		agent->done = true;
	} else {
		streams_take(&agent->streams, packet);
	}
}

static void take_packets(struct agent *agent)
{
	struct packet packet;

	while (wire_next(&agent->wire, &packet))
		take_packet(agent, &packet);
}

static void take_signals(struct agent *agent)
{
	struct signalfd_siginfo signal;

	while (read(agent->signals, &signal, sizeof(signal)) == sizeof(signal))
		agent->wire.closed |= signal.ssi_signo != SIGCHLD;
	if (!child_reap(&agent->child))
		return;
	streams_finish(&agent->streams);
	for (enum source source = 0; source <= FROM_ERRORS; source++) {
		while (agent->sources[source] >= 0 && pass_on(agent, source))
			continue;
		shut(&agent->sources[source]);
	}
	wire_send(&agent->wire, PACKET_EXIT, agent->child.status, NULL, 0);
}

static void turn(struct agent *agent)
{
	struct pollfd fds[SOURCES + 1 + APP_STREAMS], *signals = &fds[SOURCES];

	for (int i = 0; i < SOURCES; i++)
		fds[i] = (struct pollfd){ .fd = agent->wire.unsent.size < MOST_UNSENT
							? agent->sources[i]
							: -1,
					  .events = POLLIN };
	*signals = (struct pollfd){ .fd = agent->signals, .events = POLLIN };
	streams_watch(&agent->streams, signals + 1);
	wire_wait(&agent->wire, fds, ARRAY_SIZE(fds), -1);
	/* The host must hear of a fetched result before it gets any of it. */
	if (fds[FROM_RECORDING].revents && agent->sources[FROM_PROGRESS] >= 0)
		fds[FROM_PROGRESS].revents = POLLIN;
	for (enum source source = 0; source < SOURCES; source++)
		if (fds[source].revents)
			pass_on(agent, source);
	streams_serve(&agent->streams, signals + 1);
	if (signals->revents)
		take_signals(agent);
}

/* Returns the START_ flags, or -1 if the host has gone. */
static int await_start(struct wire *wire, struct buffer *words)
{
	struct packet packet;

	for (; !wire->closed; wire_wait(wire, NULL, 0, -1)) {
		while (wire_next(wire, &packet)) {
			if (packet.type == PACKET_START)
				return packet.number;
			buffer_add(words, packet.payload, packet.size);
		}
	}
	return -1;
}

static void split_words(struct errand *errand, struct buffer *words)
{
	size_t count = 0;

	buffer_add(words, "", 1);
	for (size_t at = 0; at + 1 < words->size; at += strlen((char *)words->bytes + at) + 1)
		*APPEND(errand->argv, count) = (char *)words->bytes + at;
	errand->argc = (int)count;
	(void)APPEND(errand->argv, count);
}

static void hold_signals(struct agent *agent)
{
	sigset_t set;

	/* adbd tells of a lost connection with SIGHUP. */
	sigemptyset(&set);
	sigaddset(&set, SIGHUP);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);
	agent->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	sigaddset(&set, SIGPIPE);
	sigprocmask(SIG_BLOCK, &set, NULL);
}

static int serve(struct agent *agent, struct errand *errand, int flags,
		 int (*run)(const struct errand *errand))
{
	struct child_pipes pipes;
	int error;

	hold_signals(agent);
	error = child_start(&agent->child, &pipes, &errand->relay, flags);
	if (error) {
		fprintf(stderr, "powerprof: cannot start a process: %s\n", strerror(error));
		return EXIT_FAILURE;
	}
	if (!agent->child.pid) {
		close(agent->signals);
		exit(run(errand));
	}
	/* Only the child needs them. */
	agent->wire.closed |= !drop_file_capabilities();
	agent->sources[FROM_PROGRESS] = pipes.progress;
	agent->sources[FROM_RECORDING] = pipes.recording;
	agent->sources[FROM_OUTPUT] = pipes.output;
	agent->sources[FROM_ERRORS] = pipes.errors;
	agent->sources[FROM_REPLY] = agent->sources[FROM_FILE] = -1;
	streams_init(&agent->streams, &agent->wire, pipes.app_streams, false);
	for (take_packets(agent); !agent->done && !agent->wire.closed; take_packets(agent))
		turn(agent);

	for (int i = 0; i < SOURCES; i++)
		shut(&agent->sources[i]);
	streams_release(&agent->streams);
	child_end(&agent->child);
	folder_remove(errand->result);
	if (agent->done && !agent->child.status && agent->remove_when_done)
		folder_remove(agent->remove_when_done);
	return EXIT_SUCCESS;
}

int agent_serve(const char *tmp_dir, int (*run)(const struct errand *errand))
{
	AUTO_FREE char *spool = NULL, *error = NULL, *result = NULL;
	struct errand errand = { 0 };
	struct agent agent = { 0 };
	struct buffer words = { 0 };
	int flags, status = EXIT_FAILURE;

	dprintf(STDOUT_FILENO, WIRE_MARK WIRE_GREETING "\n");
	wire_init(&agent.wire, STDIN_FILENO, STDOUT_FILENO);
	flags = await_start(&agent.wire, &words);
	errand.spool = spool = flags < 0 ? NULL : spool_open(tmp_dir, &error);
	if (error)
		fprintf(stderr, "powerprof: %s\n", error);
	if (spool) {
		spool_remove_old_collectors();
		split_words(&errand, &words);
		errand.result = result = xasprintf("%s/run-%d", spool, getpid());
		/* An agent that was killed may have had our number. */
		folder_remove(result);
		agent.result = xstrdup(result);
		status = serve(&agent, &errand, flags, run);
	}
	free(errand.argv);
	free(agent.result);
	free(agent.remove_when_done);
	buffer_release(&words);
	wire_release(&agent.wire);
	return status;
}
