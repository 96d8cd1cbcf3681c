// SPDX-License-Identifier: GPL-2.0-only
#include "cli/collect.h"

#include "report/digest.h"
#include "report/reports.h"
#include "tui/tui.h"

#define PATIENCE_NS (3 * NS_PER_S)

void print_digest(FILE *out, const struct arguments *arguments, const char *result)
{
	struct search search = search_for(arguments, result);
	struct fold_options options = report_fold_options(report_named("summary"));
	AUTO_FREE char *error = NULL;
	struct fold fold;

	options.only_sampled_sites = true;
	error = fold_result(&fold, &options, result);

	/* Finalizing has searched them. */
	search.folder_count = 0;
	if (!error && is_finalized_at_once(&fold.catalog))
		error = symbols_load(&fold.catalog, &search);
	if (error) {
		complain("%s", error);
	} else {
		struct stretch whole = stretch_of_slice(&fold, 0);

		digest_print(out, &whole, result);
	}
	fold_release(&fold);
}

void announce_collection(const struct session *session)
{
	const struct collect_options *options = session->options;

	if (session->control_error)
		complain("-command cannot reach this collection: %s",
			 strerror(session->control_error));
	if (!options->app && !options->duration_ns)
		complain("collecting into %s; press Ctrl-C to stop", session->result.path);
}

static int exit_status(const struct session *session)
{
	bool failed = session->write_error || session->why_deleted_for_good;

	if (!session->app.pid)
		return failed ? EXIT_FAILURE : EXIT_SUCCESS;
	if (!session->ended_app && session->app.exit_status)
		return session->app.exit_status;
	return failed ? EXIT_OWN_FAILURE : EXIT_SUCCESS;
}

static int collect(const struct arguments *arguments, struct tui *tui, char **kept)
{
	const struct collect_options *options = &arguments->collect;
	AUTO_FREE char *result = NULL;
	struct session session;
	char *error = session_begin(&session, options, tui ? tui_observer(tui) : NULL);
	bool has_code;
	int status;

	if (error) {
		status = !options->app	     ? EXIT_FAILURE
			 : session.app.ended ? session.app.exit_status
					     : EXIT_OWN_FAILURE;
		session_release(&session);
		return fail(status, error);
	}
	if (tui)
		tui_watch(tui, &session);
	else if (!arguments->quiet)
		announce_collection(&session);
	while (session_running(&session))
		loop_turn(&session.loop);
	session_finish(&session);

	if (session.write_error)
		complain("cannot write to %s: %s; it keeps what came before", session.result.path,
			 strerror(session.write_error));
	if (session.why_deleted_for_good)
		complain("the result was deleted while it was collected, and is lost: %s",
			 session.why_deleted_for_good);
	if (session.buffer_full)
		complain("the buffer was full after %.1f s, and the collection ended there; a "
			 "larger -buffer-size lasts longer",
			 to_seconds(window_measured_ns(&session.window)));
	if (session.ended_app && !session_wait_for_app(&session, PATIENCE_NS))
		complain("the result is complete; waiting for pid %d, which has been sent SIGTERM",
			 session.app.pid);
	session_wait_for_app(&session, 0);
	status = exit_status(&session);
	result = session.why_deleted_for_good ? NULL : xstrdup(session.result.path);
	has_code = sources_provide(&session.sources, "hotspots");
	session_release(&session);
	if (!result || !drop_file_capabilities())
		return status;
	if (has_code && !options->relay)
		finalize_if_asked(arguments, result);
	*kept = xstrdup(result);
	return status;
}

int collect_once(const struct arguments *arguments, char **result)
{
	struct tui *tui = NULL;
	char *error = arguments->live ? tui_open(&tui, "-collect sleep, without -live,") : NULL;
	int status;

	*result = NULL;
	if (error)
		return fail(arguments->collect.app ? EXIT_OWN_FAILURE : EXIT_FAILURE, error);
	status = arguments->remote.system ? remote_collect(arguments, tui, result)
					  : collect(arguments, tui, result);
	tui_close(tui);
	return status;
}

int run_live(const struct arguments *arguments)
{
	struct arguments live = *arguments;

	live.quiet = live.collect.keep_nothing = true;
	live.collect.types = PP_COLLECT_SLEEP | PP_COLLECT_FREQUENCY;
	live.collect.type_names = "sleep,frequency";
	live.collect.interval_ns = NS_PER_S;
	return run_collect(&live);
}
