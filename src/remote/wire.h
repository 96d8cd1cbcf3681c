/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a host and its agent on a target say to each other, over one pair of pipes. After the
 * agent's greeting, which is a line of text, all is packets: a byte of type, a byte of "number",
 * two of little-endian length, and the payload.
 */
#ifndef REMOTE_WIRE_H
#define REMOTE_WIRE_H

#include "remote/buffer.h"

#include <poll.h>

/* Starts the lines that are meant for the host, among whatever a login prints. */
#define WIRE_MARK "@powerprof "
#define WIRE_PROTOCOL "protocol 1"
#define WIRE_GREETING WIRE_PROTOCOL ", version " PACKAGE_VERSION

#define PACKET_HEADER_BYTES 4
#define PACKET_MOST_BYTES UINT16_MAX

enum packet_type {
	/* From the host. */
	PACKET_ARGUMENTS = 1, /* a part of the command line, whose words each end in a NUL */
	PACKET_START,	      /* number: START_ flags */
	PACKET_SIGNAL,	      /* number: the signal, with SIGNAL_TO_JOB if a terminal sent it */
	PACKET_COMMAND,	      /* as for -command. number: for the reply, or 0 if none is wanted */
	PACKET_WANT,	      /* a file: its name in the result, a NUL, and where else it may be */
	PACKET_DONE,	      /* all is safely stored */
	/* Either way. number: which of the app's standard streams. */
	PACKET_DATA,
	PACKET_TAKEN, /* another STREAM_STEP bytes have been passed on */
	PACKET_CLOSE,
	/* From the agent. */
	PACKET_BEGUN,	  /* there is a result. payload: its collection types, if it is fetched */
	PACKET_RECORDING, /* the next bytes of it; an empty one ends it */
	PACKET_TEXT,	  /* powerprof's own output. number: 1 or 2, as the descriptor */
	PACKET_REPLY,	  /* number: the command's; 0 says only that a packet has come */
	PACKET_FILE,	  /* the next bytes of the wanted file; an empty one ends it */
	PACKET_EXIT,	  /* number: the status */
};

enum {
	START_ONE_OUTPUT = 1,	   /* the app's output and errors go to the same place, in order */
	START_TERMINAL_OUTPUT = 2, /* its output goes to a terminal */
	SIGNAL_TO_JOB = 0x80,
};

struct packet {
	uint8_t type, number;
	const uint8_t *payload;
	size_t size;
};

/* Returns how many of the bytes the first packet takes, or 0 if it is not all there yet. */
size_t packet_parse(struct packet *packet, const uint8_t *bytes, size_t size);
/* The payload, up to any NUL. The caller frees it. */
char *packet_text(const struct packet *packet);

struct wire {
	int in, out;
	struct buffer received, unsent;
	bool closed; /* nothing more will be received */
};

/* Makes the descriptors non-blocking, and closes them at its release. */
void wire_init(struct wire *wire, int in, int out);
void wire_release(struct wire *wire);
/* Queues as many packets as it takes, and at least one. */
void wire_send(struct wire *wire, enum packet_type type, int number, const void *payload,
	       size_t size);
/* Sends what it can without waiting. */
void wire_flush(struct wire *wire);
/* Waits until the wire or one of "others" is ready. Then it sends and receives what it can. */
void wire_wait(struct wire *wire, struct pollfd *others, size_t count, int timeout_ms);
/* The payload lasts until the next wire_wait(). */
bool wire_next(struct wire *wire, struct packet *packet);

/* Closes a descriptor, and marks it as closed. */
static inline void shut(int *fd)
{
	close_descriptor(fd);
	*fd = -1;
}

#endif
