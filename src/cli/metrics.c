// SPDX-License-Identifier: GPL-2.0-only
/* -metrics-file: a collection that keeps nothing but a file for Prometheus. */
#include "metrics/metrics.h"

#include "cli/cli.h"
#include "cli/values.h"
#include "collect/session.h"

#include <sys/stat.h>

/* Prometheus's usual time between scrapes. */
#define DEFAULT_INTERVAL (15 * NS_PER_S)
#define FIRST_UPDATE NS_PER_S
#define DEFAULT_PROCESSES 30
#define MOST_PROCESSES 1000
#define TYPES (PP_COLLECT_SLEEP | PP_COLLECT_FREQUENCY | PP_COLLECT_ENERGY)

struct publisher {
	struct metrics metrics;
	struct deadline update;
	const char *path;
	int error;
};

static void publish(struct publisher *publisher)
{
	int error = metrics_update(&publisher->metrics, publisher->path);

	/* A disk that is full for a while is no reason to stop, or to fill the log. */
	if (error && error != publisher->error)
		complain("cannot write %s: %s", publisher->path, strerror(error));
	publisher->error = error;
}

static void on_update(struct deadline *deadline)
{
	publish(container_of(deadline, struct publisher, update));
}

/* Reading, flushing and writing share one wake-up, in that order. */
static void schedule_updates(struct publisher *publisher, struct session *session)
{
	struct window *window = &session->window;
	uint64_t period = window->sample.period;

	publisher->update = (struct deadline){ .expired = on_update,
					       .when = window->began + MIN(period, FIRST_UPDATE),
					       .period = period };
	loop_add_deadline(&session->loop, &publisher->update);
	window->flush.period = period;
	window->sample.when = window->flush.when = publisher->update.when;
}

static void tell_what_is_missing(const struct catalog *catalog)
{
	static const char *const wanted[] = { "energy", "wakeups" };

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		AUTO_FREE char *why = why_missing(catalog, wanted[i]);

		if (!catalog_provides(catalog, wanted[i]))
			complain("no series of %s: %s", i ? "processes and causes" : "energy", why);
	}
}

static bool may_be_replaced(const char *path)
{
	struct stat status;

	return lstat(path, &status) ||
	       (S_ISREG(status.st_mode) && !streq(basename(path), RECORDING_NAME));
}

static int keep_current(const struct arguments *arguments, const struct collect_options *options,
			struct publisher *publisher)
{
	struct session session;
	char *error = session_begin(&session, options, &publisher->metrics.fold.sink);

	if (!error) {
		/* A file that cannot be written at all is an error at once. */
		publish(publisher);
		session.stopping = publisher->error;
		if (!arguments->quiet && !publisher->error)
			tell_what_is_missing(&publisher->metrics.fold.catalog);
		schedule_updates(publisher, &session);
		while (session_running(&session))
			loop_turn(&session.loop);
		session_finish(&session);
		publish(publisher);
	}
	session_release(&session);
	if (error)
		return fail(EXIT_FAILURE, error);
	return publisher->error ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_metrics(const struct arguments *arguments)
{
	const struct metrics_arguments *own = &arguments->metrics;
	struct publisher publisher = { .path = arguments->operand };
	struct collect_options options = arguments->collect;
	int status;

	if (!may_be_replaced(publisher.path))
		return fail(EXIT_FAILURE,
			    xasprintf("%s would be replaced, and is no plain file of metrics",
				      publisher.path));
	options.keep_nothing = true;
	options.interval_ns = options.interval_ns ?: DEFAULT_INTERVAL;
	options.types = options.types ?: TYPES;
	options.type_names = options.type_names ?: "sleep,frequency,energy";
	metrics_init(&publisher.metrics,
		     own->has_most_processes ? own->most_processes : DEFAULT_PROCESSES);
	status = keep_current(arguments, &options, &publisher);
	metrics_release(&publisher.metrics);
	return status;
}

HANDLER(set_most_processes)
{
	struct metrics_arguments *own = &arguments->metrics;

	own->has_most_processes = true;
	own->most_processes = 0;
	if (streq(value, "0") ||
	    (!parse_count(value, &own->most_processes) && own->most_processes <= MOST_PROCESSES))
		return NULL;
	return "a whole number from 0 to 1000";
}

static const struct option_spec specs[] = {
	{ "metrics-file", .is = ACTION_METRICS, run_metrics },
	{ "metrics-processes", NULL, set_most_processes, .actions = ACTION_METRICS },
};

static char *check(const struct arguments *arguments)
{
	const struct collect_options *collect = &arguments->collect;

	if (arguments->action != ACTION_METRICS)
		return NULL;
	if (!*arguments->operand)
		return xstrdup("-metrics-file needs a file's name");
	if (collect->interval_ns && collect->interval_ns < SHORTEST_METRICS_INTERVAL)
		return xstrdup("-metrics-file needs an -interval of 100 ms or more");
	for (size_t i = 0; i < collect->knob_count; i++)
		if (list_has("enable-stack-collection=true,collection-detail=stack-sampling",
			     collect->knobs[i]))
			return xstrdup("-metrics-file has no series for stacks");
	if (collect->types & ~TYPES)
		return xstrdup(
			"-metrics-file has series only for -collect sleep, frequency and energy");
	return NULL;
}

const struct option_group metrics_options = { specs, ARRAY_SIZE(specs), .check = check };
