/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The host's side of one run of powerprof on a target. The target is not trusted: it names no file,
 * its words are printed as text, and what it may send is bounded.
 */
#ifndef REMOTE_CLIENT_H
#define REMOTE_CLIENT_H

#include "remote/install.h"
#include "remote/streams.h"
#include "remote/unpacker.h"

struct client {
	/* The caller's to set, after client_init(). */
	int recording;		      /* where that goes, or -1. The client closes it */
	uint64_t data_limit;	      /* as the collection's */
	struct record_sink *observer; /* optional; sees its records */
	bool uses_sudo;		      /* on the target */
	bool passes_signals;	      /* otherwise a signal ends the connection */
	bool runs_app;		      /* which a result that cannot be written must not end */

	struct link link;
	struct streams streams;
	struct unpacker unpacker;
	bool begun, recorded, exited;
	char *types; /* of a fetched result */
	int status;
	int write_error;  /* that ended the recording, while the app ran on */
	char *failure;	  /* why it was cut off */
	int interruption; /* the signal that did so, or 0 */

	uint64_t started, last_heard, give_up_at;
	bool said_silent;
	uint64_t recording_bytes, file_bytes;
	int file; /* that is being fetched, or -1 */
	uint8_t command_number;
	char *reply;
};

void client_init(struct client *client);
/* Each of these may set "failure", after which the others do nothing. */
void client_connect(struct client *client, const struct address *address, struct places places,
		    bool quiet);
/* Runs powerprof with these arguments. It closes the app's streams, of which any may be -1. */
void client_start(struct client *client, char *const words[], size_t count,
		  const int app_streams[APP_STREAMS]);
/* Waits for something to happen, and handles it. Returns whether "other" became readable. */
bool client_turn(struct client *client, int other);
/* Acts on one packet. Fails on one that has no place here. */
bool client_take(struct client *client, const struct packet *packet);
/* A command for the collector, without waiting. */
void client_tell(struct client *client, const char *command);
/* Tells it to stop, and gives up soon if the target is silent. */
void client_stop(struct client *client);
/* A command that is waited for. Returns the reply as a control's "handle" does. */
char *client_ask(struct client *client, const char *command);
/*
 * Copies "name" from the target's result, or else "path" unless that is empty, straight into
 * "folder": a folder in between could be swapped for a link. Leaves no file if there was none, or
 * if it did not all arrive.
 */
void client_fetch(struct client *client, int folder, const char *name, const char *path);
/* Waits for the exit status and the last of the app's output, and hangs up. */
void client_finish(struct client *client);
void client_release(struct client *client);

#endif
