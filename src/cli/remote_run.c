// SPDX-License-Identifier: GPL-2.0-only
/* Passes an action on to a target. */
#include "cli/cli.h"
#include "collect/workload.h"
#include "remote/client.h"

struct words {
	char **all;
	size_t count;
};

/* Takes the word over. */
static void add(struct words *words, char *word)
{
	*APPEND(words->all, words->count) = word;
}

static void add_given(struct words *words, const struct given_option *given)
{
	add(words, xasprintf("-%s", given->spec->name));
	if (!given->spec->is_flag)
		add(words, xstrdup(given->value));
}

static bool is_about_measuring(const struct option_spec *spec)
{
	return option_is_in(spec, &collect_options) && !spec->is;
}

/* From the fields where another action may have changed them, as -live and -compare do. */
static void add_collection(struct words *words, const struct arguments *arguments)
{
	const struct collect_options *options = &arguments->collect;

	add(words, xasprintf("-collect=%s", options->type_names));
	for (size_t i = 0; i < arguments->given_count; i++) {
		const struct option_spec *spec = arguments->given[i].spec;

		if (option_is_in(spec, &remote_options) ||
		    (is_about_measuring(spec) && (options->app || !streq(spec->name, "run-as"))))
			add_given(words, &arguments->given[i]);
	}
	if (options->duration_ns)
		add(words, xasprintf("-duration=%.9f", to_seconds(options->duration_ns)));
	if (options->interval_ns)
		add(words, xasprintf("-interval=%.6f", (double)options->interval_ns / NS_PER_MS));
	if (options->keep_nothing)
		add(words, xstrdup("-data-limit=0"));
	if (options->app)
		add(words, xstrdup("--"));
	for (char **word = options->app; word && *word; word++)
		add(words, xstrdup(*word));
}

static struct words words_for(const struct arguments *arguments)
{
	struct words words = { 0 };

	add(&words, xstrdup("powerprof"));
	if (arguments->action & (ACTION_COLLECT | ACTION_COMPARE | ACTION_LIVE)) {
		add_collection(&words, arguments);
		return words;
	}
	for (size_t i = 0; i < arguments->given_count; i++) {
		const struct option_spec *spec = arguments->given[i].spec;

		if (!option_is_in(spec, &report_options) && !streq(spec->name, "search-dir"))
			add_given(&words, &arguments->given[i]);
	}
	return words;
}

static const char *given_or_set(const char *given, const char *variable)
{
	const char *set = secure_getenv(variable);

	return given ?: set && *set ? set : NULL;
}

void remote_start(struct client *client, const struct arguments *arguments, const int *app_streams)
{
	static const int none[APP_STREAMS] = { -1, -1, -1 };
	const struct remote_arguments *remote = &arguments->remote;
	struct places places = { given_or_set(remote->install_dir, "POWERPROF_TARGET_PRODUCT_DIR"),
				 given_or_set(remote->tmp_dir, "POWERPROF_TARGET_TMP_DIR") };
	struct words words = words_for(arguments);

	if (!drop_file_capabilities())
		exit(fail(EXIT_FAILURE, xstrdup("cannot give up capabilities")));
	client->uses_sudo = remote->uses_sudo;
	client_connect(client, &remote->address, places, arguments->quiet);
	client_start(client, words.all, words.count, app_streams ?: none);
	for (size_t i = 0; i < words.count; i++)
		free(words.all[i]);
	free(words.all);
}

int remote_finish(struct client *client, const struct arguments *arguments)
{
	int status;

	client_finish(client);
	status = !client->failure	  ? client->status
		 : client->interruption	  ? 128 + client->interruption
		 : arguments->collect.app ? EXIT_OWN_FAILURE
					  : EXIT_FAILURE;
	if (client->failure)
		complain("%s", client->failure);
	if (client->streams.write_error) {
		complain("cannot pass on the app's output: %s",
			 strerror(client->streams.write_error));
		status = status ?: EXIT_OWN_FAILURE;
	}
	client_release(client);
	return status;
}

int remote_run(const struct arguments *arguments)
{
	struct client client;

	client_init(&client);
	remote_start(&client, arguments, NULL);
	return remote_finish(&client, arguments);
}
