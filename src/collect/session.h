/* SPDX-License-Identifier: GPL-2.0-only */
/* One collection, from holding the app to closing the result. */
#ifndef COLLECT_SESSION_H
#define COLLECT_SESSION_H

#include "collect/control.h"
#include "collect/target.h"
#include "collect/window.h"
#include "collect/workload.h"
#include "record/result.h"

#define APP_OUTPUT_NAME "app-output.txt"

struct session;

/* Makes a session the host's stand-in for one that runs on a target. */
struct session_proxy {
	void (*turn)(struct session *session);
	void (*tell)(struct session *session, const char *command);
};

struct session {
	const struct session_proxy *proxy;
	const struct collect_options *options;
	struct loop loop;
	struct recorder recorder;
	struct result result;
	struct sources sources;
	struct window window;
	struct workload app;
	struct target target;
	struct control control;
	struct deadline duration, resume;
	struct watch signal_watch;
	int signals;
	sigset_t original_mask;
	int control_error; /* why -command cannot reach this collection, or 0 */
	int recording;	   /* the writer's descriptor */
	int write_error;
	char *why_deleted_for_good; /* the result, by someone else */
	bool stopping;
	bool buffer_full; /* a relay's, which ended the collection */
	bool ended_app;	  /* powerprof sent it SIGTERM */
};

/*
 * Starts measuring, and the app if there is one. "observer", which may be NULL, sees every record.
 * Returns NULL, or a message; then no result is left behind.
 */
char *session_begin(struct session *session, const struct collect_options *options,
		    struct record_sink *observer);
/* Whether to go on calling loop_turn(). Set "stopping" to end it early. */
bool session_running(const struct session *session);
/* For whoever watches a session, which may be a proxy. */
void session_turn(struct session *session);
void session_mark(struct session *session);
void session_choose_readings(struct session *session, bool quiet, bool every_meter);
/* Returns a descriptor for APP_OUTPUT_NAME in the result, or -1 with errno. */
int session_create_app_output(const struct session *session);
/* Closes the result, and asks an app that still runs to end. */
void session_finish(struct session *session);
/* Gives up after "timeout_ns" unless that is 0. Returns whether the app has ended. */
bool session_wait_for_app(struct session *session, uint64_t timeout_ns);
/* Follows every session_begin(). */
void session_release(struct session *session);

#endif
