// SPDX-License-Identifier: GPL-2.0-only
#include "collect/session.h"

#include "collect/machine.h"
#include "collect/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>

/* From a proxy. Two digits follow, as session_choose_readings() takes them. */
#define READINGS_COMMAND "readings="

static void on_signal(struct watch *watch)
{
	struct session *session = container_of(watch, struct session, signal_watch);
	struct signalfd_siginfo signal;

	while (read(session->signals, &signal, sizeof(signal)) == sizeof(signal)) {
		if (session->app.pid)
			workload_signal(&session->app, &signal);
		else
			session->stopping = true;
	}
}

static int take_signals(struct session *session)
{
	static const int job_control[] = { SIGTSTP, SIGTTIN, SIGTTOU };
	sigset_t set = signals_to_take(session->options->app);

	if (session->options->app) {
		sigaddset(&set, SIGCHLD);
		sigaddset(&set, SIGCONT);
	}
	if (session->options->app && !session->options->capture_app_output)
		for (size_t i = 0; i < ARRAY_SIZE(job_control); i++)
			sigaddset(&set, job_control[i]);
	session->signals = signals_take(&set, &session->original_mask);
	session->signal_watch.ready = on_signal;
	return loop_watch(&session->loop, session->signals, &session->signal_watch);
}

static char *describe_status(const struct session *session)
{
	const struct window *window = &session->window;

	return xasprintf("%s: %.1f s measured, %" PRIu64 " bytes stored%s, collector pid %d\n",
			 window->measuring ? "running" : "paused",
			 to_seconds(window_measured_ns(window)),
			 writer_bytes(session->recorder.writer),
			 window->limited ? " (at the data limit)" : "", getpid());
}

static char *on_command(struct control *control, const char *command)
{
	struct session *session = container_of(control, struct session, control);

	if (streq(command, "status"))
		return describe_status(session);
	if (streq(command, "stop")) {
		session->stopping = true;
		return NULL;
	}
	if (streq(command, "pause")) {
		session->resume.when = 0;
		window_pause(&session->window);
	} else if (streq(command, "resume")) {
		window_resume(&session->window);
	} else if (streq(command, "mark") || starts_with(command, "mark=")) {
		window_mark(&session->window, command[4] && command[5] ? command + 5 : NULL);
	} else if (starts_with(command, READINGS_COMMAND)) {
		long digits = strtol(command + strlen(READINGS_COMMAND), NULL, 10);

		session_choose_readings(session, digits / 10, digits % 10);
	} else {
		return xstrdup("!the collector does not know that command");
	}
	return xstrdup("");
}

static void on_duration(struct deadline *deadline)
{
	container_of(deadline, struct session, duration)->stopping = true;
}

static void on_resume(struct deadline *deadline)
{
	window_resume(&container_of(deadline, struct session, resume)->window);
}

static char *create_result(struct session *session)
{
	const struct collect_options *options = session->options;
	struct user owner = user_invoking();
	char *error = NULL;
	int fd;

	if (options->keep_nothing)
		return NULL;
	fd = result_create(&session->result, options->result_pattern, options->type_names,
			   owner.uid, owner.gid, &error);
	if (fd >= 0 && options->relay) {
		close(fd);
		fd = options->relay->recording;
	}
	session->recording = fd;
	if (fd >= 0)
		session->recorder.writer = writer_new(fd);
	return error;
}

int session_create_app_output(const struct session *session)
{
	int fd = openat(session->result.folder, APP_OUTPUT_NAME,
			O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);

	if (fd >= 0)
		result_hand_over(session->result.folder, fd);
	return fd;
}

static char *hold_app(struct session *session)
{
	const struct collect_options *options = session->options;
	const struct relay *relay = options->relay;
	AUTO_CLOSE int nothing = -1, output = -1;
	struct user user;
	char *message;
	int error;

	if (!options->app)
		return NULL;
	message = user_find(&user, options->run_as);
	if (message)
		return message;
	if (options->capture_app_output) {
		nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
		output = session_create_app_output(session);
		if (output < 0)
			return xasprintf("cannot create " APP_OUTPUT_NAME ": %s", strerror(errno));
	}
	error = workload_hold(&session->app, options->app, &user, &session->original_mask,
			      relay	    ? relay->app_streams
			      : output >= 0 ? (const int[]){ nothing, output, output }
					    : NULL);
	session->app.relay = relay ? relay->pid : 0;
	for (size_t i = 0; relay && i < ARRAY_SIZE(relay->app_streams); i++)
		close(relay->app_streams[i]);
	return error ? xasprintf("cannot start a process: %s", strerror(error)) : NULL;
}

static void describe_target(struct session *session, enum pp_target_role role, pid_t pid)
{
	if (pid)
		recorder_emit(&session->recorder, &(struct pp_record){ .kind = PP_RECORD_TARGET,
								       .target = { role, pid } });
}

static char *start_sources(struct session *session)
{
	session->sources = (struct sources){ .options = session->options,
					     .loop = &session->loop,
					     .recorder = &session->recorder };
	session->sources.result = &session->result;
	if (session->app.pid)
		*APPEND(session->sources.app_pids, session->sources.app_pid_count) =
			session->app.pid;
	else
		session->sources.app_pid_count =
			target_family(&session->target, &session->sources.app_pids);
	return sources_start(&session->sources);
}

static void describe_run(struct session *session)
{
	const struct collect_options *options = session->options;
	AUTO_FREE char *interval = xasprintf("%" PRIu64, window_interval(options));
	struct recorder *recorder = &session->recorder;

	machine_describe(recorder);
	recorder_info(recorder, "types", options->type_names);
	recorder_info(recorder, "interval_ns", interval);
	recorder_info(recorder, "finalization", options->finalization);
	if (options->relay)
		recorder_info(recorder, "remote",
			      options->relay->is_streamed ? "streamed" : "detached");
	/* Only the name: arguments can hold secrets, and results get passed around. */
	recorder_info(recorder, "app",
		      options->app ? basename(options->app[0]) : session->target.label);
	sources_describe(&session->sources);
	describe_target(session, PP_TARGET_PROFILER, getpid());
	describe_target(session, PP_TARGET_PROFILER, options->relay ? options->relay->pid : 0);
	describe_target(session, PP_TARGET_APP, session->app.pid);
	target_describe(&session->target, recorder);
}

static char *open_window(struct session *session)
{
	const struct collect_options *options = session->options;
	struct writer *writer = session->recorder.writer;
	struct user owner = user_invoking();

	session->duration.expired = on_duration;
	loop_add_deadline(&session->loop, &session->duration);
	window_init(&session->window, &session->sources);
	session->resume.expired = on_resume;
	loop_add_deadline(&session->loop, &session->resume);
	describe_run(session);
	session->control.handle = on_command;
	if (writer)
		session->control_error = control_open(&session->control, &session->loop,
						      session->result.folder, &owner);

	window_begin(&session->window, options->start_paused || options->resume_after_ns);
	if (writer && writer_error(writer))
		return xasprintf("cannot write to %s: %s", session->result.path,
				 strerror(writer_error(writer)));
	if (options->duration_ns)
		session->duration.when = session->window.began + options->duration_ns;
	if (options->resume_after_ns)
		session->resume.when = session->window.began + options->resume_after_ns;
	return NULL;
}

static char *release_app(struct session *session)
{
	int error = session->app.pid ? workload_release(&session->app) : 0;

	return error ? xasprintf("cannot run '%s': %s", session->options->app[0], strerror(error))
		     : NULL;
}

static void discard_result(struct session *session)
{
	control_close(&session->control);
	if (!session->recorder.writer)
		return;
	writer_close(session->recorder.writer);
	session->recorder.writer = NULL;
	unlinkat(session->result.folder, APP_OUTPUT_NAME, 0);
	result_remove(&session->result);
}

char *session_begin(struct session *session, const struct collect_options *options,
		    struct record_sink *observer)
{
	char *error;

	*session = (struct session){ .options = options,
				     .signals = -1,
				     .recorder = { .observer = observer, .drop_detail = true } };
	if (loop_init(&session->loop) || take_signals(session))
		return xasprintf("cannot set up the event loop: %s", strerror(errno));
	error = target_find(&session->target, options, &session->loop) ?: create_result(session) ?:
		hold_app(session) ?: start_sources(session) ?: open_window(session);
	if (error)
		workload_abandon(&session->app);
	else
		error = release_app(session);
	if (error)
		discard_result(session);
	else if (options->relay)
		(void)!write(options->relay->progress, "", 1);
	return error;
}

static bool is_buffer_full(const struct session *session)
{
	const struct relay *relay = session->options->relay;

	return relay && relay->most_bytes &&
	       writer_bytes(session->recorder.writer) >= relay->most_bytes;
}

bool session_running(const struct session *session)
{
	const struct writer *writer = session->recorder.writer;

	return !session->stopping && !session->app.ended && !target_ended(&session->target) &&
	       !(writer && (writer_error(writer) || is_buffer_full(session)));
}

void session_turn(struct session *session)
{
	if (session->proxy)
		session->proxy->turn(session);
	else
		loop_turn(&session->loop);
}

void session_mark(struct session *session)
{
	if (session->proxy)
		session->proxy->tell(session, "mark");
	else
		window_mark(&session->window, NULL);
}

void session_choose_readings(struct session *session, bool quiet, bool every_meter)
{
	struct window *window = &session->window;

	if (session->proxy && (quiet != window->quiet || every_meter != window->every_meter)) {
		AUTO_FREE char *command = xasprintf(READINGS_COMMAND "%d%d", quiet, every_meter);

		session->proxy->tell(session, command);
	}
	window->quiet = quiet;
	window->every_meter = every_meter;
}

/* As by an app's "make clean". With the owner's rights, since the app may have left a link. */
static void restore_if_deleted(struct session *session)
{
	struct user owner = user_invoking();

	if (!session->recorder.writer || session->options->relay ||
	    !result_is_deleted(&session->result, session->recording))
		return;
	user_act_as(&owner);
	session->why_deleted_for_good =
		result_restore(&session->result, session->recording, owner.uid, owner.gid);
	user_act_as(&(struct user){ getuid(), getgid() });
}

void session_finish(struct session *session)
{
	const struct workload *app = &session->app;
	struct pp_record end = { .kind = PP_RECORD_END };

	session->buffer_full = is_buffer_full(session);
	/* First, as binaries that were deleted with it are kept at the edge. */
	restore_if_deleted(session);
	window_end(&session->window);
	if (app->ended) {
		end.end.app_ended = true;
		end.end.app_exit = app->exit_status;
		end.end.app_cpu_ns = cpu_ns_of(&app->usage);
		end.end.app_switches = app->usage.ru_nvcsw;
	}
	recorder_emit(&session->recorder, &end);
	recorder_flush(&session->recorder, 0);
	if (session->recorder.writer)
		session->write_error = writer_close(session->recorder.writer);
	session->recorder.writer = NULL;
	control_close(&session->control);
	if (session->options->relay)
		close(session->options->relay->progress);

	/* A result that cannot be written is no reason to end the user's program. */
	session->ended_app = app->pid && !app->ended && session->stopping;
	if (session->ended_app) {
		kill(app->pid, SIGTERM);
		kill(app->pid, SIGCONT);
	}
	sources_stop(&session->sources);
}

bool session_wait_for_app(struct session *session, uint64_t timeout_ns)
{
	struct pollfd signals = { .fd = session->signals, .events = POLLIN };

	while (session->app.pid && !session->app.ended) {
		if (!poll(&signals, 1, timeout_ns ? (int)(timeout_ns / NS_PER_MS) : -1))
			return false;
		on_signal(&session->signal_watch);
	}
	return true;
}

void session_release(struct session *session)
{
	sources_release(&session->sources);
	target_release(&session->target);
	result_release(&session->result);
	free(session->why_deleted_for_good);
	loop_release(&session->loop);
	if (session->signals < 0)
		return;
	/* A second Ctrl-C that came meanwhile must not cost the summary. */
	on_signal(&session->signal_watch);
	close(session->signals);
	signals_give_back(&session->original_mask);
}
