// SPDX-License-Identifier: GPL-2.0-only
/* Brings a result home from a target: while it is collected, or with -fetch. */
#include "cli/cli.h"
#include "cli/collect.h"
#include "collect/session.h"
#include "remote/client.h"
#include "sdk/shell.h"
#include "tui/tui.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789-,"
#define LONGEST_NAME 200
/* Far more than any machine runs. Each costs a round trip. */
#define MOST_BINARIES 10000

struct remote_session {
	struct session session; /* only what is the host's: the result, its socket and the loop */
	struct client client;
	const struct arguments *arguments;
};

static struct client *client_of(struct session *session)
{
	return &container_of(session, struct remote_session, session)->client;
}

static bool is_recording(const struct client *client)
{
	return !client->recorded && !client->failure;
}

static void turn(struct session *session)
{
	if (client_turn(client_of(session), session->loop.epoll))
		loop_turn(&session->loop);
	session->stopping |= !is_recording(client_of(session));
}

static void tell(struct session *session, const char *command)
{
	client_tell(client_of(session), command);
}

static const struct session_proxy proxy = { turn, tell };

static char *on_command(struct control *control, const char *command)
{
	struct session *session = container_of(control, struct session, control);
	AUTO_FREE char *reply = NULL;

	if (streq(command, "stop")) {
		session->stopping = true;
		return NULL;
	}
	reply = client_ask(client_of(session), command);
	/* The status ends with a pid, which is none of this machine's. */
	if (!streq(command, "status") || *reply == '!')
		return xstrdup(reply);
	return xasprintf("%.*s on %s\n", (int)strcspn(reply, "\n"), reply,
			 address_name(client_of(session)->link.address));
}

/* Whether a word from the target may become part of a file's name. */
static bool is_harmless(const char *word)
{
	return word && *word && !word[strspn(word, NAME_LETTERS)] && strlen(word) <= LONGEST_NAME;
}

static char *create_result(struct remote_session *remote, const char *types)
{
	const struct arguments *arguments = remote->arguments;
	char *pattern = xstrdup(arguments->collect.result_pattern), *error = NULL;
	struct user owner = user_invoking();

	/* As the user typed it, and not as the target calls itself. */
	for (char *at; pattern && (at = strstr(pattern, "{host}"));) {
		AUTO_FREE char *old = pattern;

		pattern =
			xasprintf("%.*s%s%s", (int)(at - old), old,
				  address_name(&arguments->remote.address), at + strlen("{host}"));
	}
	remote->client.recording = result_create(&remote->session.result, pattern, types, owner.uid,
						 owner.gid, &error);
	remote->client.data_limit = arguments->collect.data_limit;
	free(pattern);
	return error;
}

/* Those that this machine has no copy of. With no names wanted, only those that would be lost. */
static void fetch_binaries(struct remote_session *remote)
{
	const struct result *result = &remote->session.result;
	struct search search = search_for(remote->arguments, result->path);
	struct fold fold;
	AUTO_FREE char *error = fold_descriptions(&fold, result->path);
	bool wants_names = !streq(catalog_info(&fold.catalog, "finalization"), "none");
	size_t asked = 0;

	if (!error && fold.catalog.code.modules && !mkdirat(result->folder, BINARIES_NAME, 0700)) {
		AUTO_CLOSE int folder = openat(result->folder, BINARIES_NAME,
					       O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

		result_hand_over(result->folder, folder);
		free(symbols_load(&fold.catalog, &search));
		hash_for_each(module, fold.catalog.code.modules) {
			AUTO_FREE char *name = NULL;

			if (module->kind != PP_MODULE_FILE || module->detail != PP_DETAIL_NOTHING ||
			    !is_harmless(module->build_id) || strlen(module->path) >= PATH_MAX ||
			    asked++ >= MOST_BINARIES)
				continue;
			name = xasprintf(BINARIES_NAME "/%s", module->build_id);
			client_fetch(&remote->client, folder, name,
				     wants_names ? module->path : "");
		}
		unlinkat(result->folder, BINARIES_NAME, AT_REMOVEDIR);
	}
	fold_release(&fold);
}

/* On the disk, before the target is told to remove its own. */
static void close_recording(struct client *client)
{
	if (!client->failure && client->recording >= 0 && fsync(client->recording) &&
	    errno != EINVAL)
		client->failure = xasprintf("cannot write the result: %s", strerror(errno));
	shut(&client->recording);
}

/* Returns the exit status. */
static int finish(struct remote_session *remote, char **kept)
{
	struct result *result = &remote->session.result;
	bool is_kept = result->path && remote->client.begun && remote->client.recording_bytes;
	bool is_cut = is_kept && !remote->client.recorded;
	int write_error = remote->client.write_error, status;

	close_recording(&remote->client);
	if (is_kept && !remote->client.failure)
		fetch_binaries(remote);
	control_close(&remote->session.control);
	status = remote_finish(&remote->client, remote->arguments);
	if (write_error) {
		complain("cannot write to %s: %s; it keeps what came before", result->path,
			 strerror(write_error));
		status = status ?: EXIT_OWN_FAILURE;
	} else if (is_cut) {
		complain("%s keeps what arrived%s", result->path,
			 remote->arguments->action == ACTION_FETCH
				 ? ", and the target all of it: fetch it again"
				 : "");
	}
	if (is_kept) {
		finalize_if_asked(remote->arguments, result->path);
		*kept = xstrdup(result->path);
	} else if (result->path) {
		unlinkat(result->folder, APP_OUTPUT_NAME, 0);
		result_remove(result);
	}
	result_release(result);
	return status;
}

static void open_app_streams(const struct remote_session *remote, int streams[APP_STREAMS])
{
	const struct collect_options *options = &remote->arguments->collect;
	AUTO_CLOSE int captured = options->app && options->capture_app_output
					  ? session_create_app_output(&remote->session)
					  : -1;

	for (int i = 0; i < APP_STREAMS; i++) {
		int from = !options->capture_app_output ? i : i == STDIN_FILENO ? -1 : captured;

		streams[i] = options->app ? fcntl(from, F_DUPFD_CLOEXEC, 0) : -1;
	}
}

static void await_beginning(struct client *client)
{
	while (!client->begun && !client->exited && !client->failure)
		client_turn(client, -1);
}

static void follow(struct remote_session *remote, struct tui *tui)
{
	struct session *session = &remote->session;
	struct client *client = &remote->client;
	struct user owner = user_invoking();

	session->control.handle = on_command;
	if (session->result.path)
		session->control_error = control_open(&session->control, &session->loop,
						      session->result.folder, &owner);
	if (tui) {
		link_hold_text(&client->link, true);
		tui_watch(tui, session);
		link_hold_text(&client->link, false);
	} else if (!remote->arguments->quiet) {
		announce_collection(session);
	}
	while (session_running(session))
		turn(session);
	if (is_recording(client))
		client_stop(client);
	while (is_recording(client))
		turn(session);
}

static void add_hint(char **command, const char *option, const char *value)
{
	AUTO_FREE char *quoted = value ? shell_word(value) : NULL;
	AUTO_FREE char *words = quoted ? xasprintf("%s %s", option, quoted) : NULL;

	if (words)
		append_text(command, " ", words);
}

static int detach(const struct arguments *arguments)
{
	const struct remote_arguments *remote = &arguments->remote;
	AUTO_FREE char *command = xstrdup("powerprof -fetch");
	int status = remote_run(arguments);

	add_hint(&command, "-target-system", remote->system);
	if (remote->uses_sudo)
		append_text(&command, " ", "-target-sudo");
	add_hint(&command, "-target-install-dir", remote->install_dir);
	add_hint(&command, "-target-tmp-dir", remote->tmp_dir);
	add_hint(&command, "-r", arguments->result);
	if (!status && !arguments->quiet)
		complain("%s collects on its own%s. Bring the result home with:\n  %s",
			 address_name(&remote->address),
			 remote->delay_ns ? ", after the delay" : "", command);
	return status;
}

int remote_collect(const struct arguments *arguments, struct tui *tui, char **result)
{
	const struct collect_options *options = &arguments->collect;
	struct remote_session remote = {
		.session = { .options = options,
			     .proxy = &proxy,
			     .window.quiet = wants_quiet(options) },
		.arguments = arguments,
	};
	int streams[APP_STREAMS], status;
	char *error;

	if (arguments->remote.detach)
		return detach(arguments);
	client_init(&remote.client);
	error = drop_file_capabilities() ? NULL : xstrdup("cannot give up capabilities");
	if (!error && !options->keep_nothing)
		error = create_result(&remote, options->type_names);
	if (error) {
		result_release(&remote.session.result);
		return fail(options->app ? EXIT_OWN_FAILURE : EXIT_FAILURE, error);
	}
	loop_init(&remote.session.loop);
	remote.client.passes_signals = true;
	remote.client.runs_app = options->app;
	remote.client.observer = tui ? tui_observer(tui) : NULL;
	open_app_streams(&remote, streams);
	remote_start(&remote.client, arguments, streams);
	await_beginning(&remote.client);
	if (remote.client.begun)
		follow(&remote, tui);
	status = finish(&remote, result);
	loop_release(&remote.session.loop);
	return status;
}

int run_fetch(const struct arguments *arguments)
{
	struct remote_session remote = { .arguments = arguments };
	struct client *client = &remote.client;
	AUTO_FREE char *result = NULL;
	int status;

	client_init(client);
	remote_start(client, arguments, NULL);
	await_beginning(client);
	if (client->begun && !client->failure) {
		client->failure = create_result(&remote, is_harmless(client->types) ? client->types
										    : "unknown");
		if (client->failure)
			result_release(&remote.session.result);
	}
	while (is_recording(client))
		client_turn(client, -1);
	if (client->begun && !client->failure)
		client_fetch(client, remote.session.result.folder, APP_OUTPUT_NAME, "");
	status = finish(&remote, &result);
	if (result && !status && !arguments->quiet)
		print_digest(stdout, arguments, result);
	return status;
}
