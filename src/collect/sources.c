// SPDX-License-Identifier: GPL-2.0-only
#include "collect/sources.h"

#include "collect/host.h"
#include "collect/loader.h"
#include "collect/privilege.h"
#include "collect/total.h"

#include <dlfcn.h>
#include <sys/resource.h>

static int compare_rank(const void *left, const void *right)
{
	const struct source *a = left, *b = right;

	if (a->preferred != b->preferred)
		return b->preferred - a->preferred;
	if (a->plugin.priority != b->plugin.priority)
		return a->plugin.priority < b->plugin.priority ? 1 : -1;
	return strcmp(a->name, b->name);
}

static void load_sources(struct sources *sources)
{
	AUTO_FREE struct loaded_plugin *plugins = NULL;
	size_t count = loader_load_all(&plugins);

	sources->all = xcalloc(count, sizeof(*sources->all));
	for (size_t i = 0; i < count; i++) {
		struct loaded_plugin *loaded = &plugins[i];
		bool preferred = list_has(sources->options->plugins, loaded->name);

		if (!loaded->error && !preferred &&
		    !(loaded->plugin.types & sources->options->types)) {
			free(loaded->name);
			free((char *)loaded->plugin.provides);
			dlclose(loaded->library);
			continue;
		}
		sources->all[sources->count++] = (struct source){ .plugin = loaded->plugin,
								  .sources = sources,
								  .name = loaded->name,
								  .library = loaded->library,
								  .preferred = preferred,
								  .reason = loaded->error };
	}
	qsort(sources->all, sources->count, sizeof(*sources->all), compare_rank);
}

static void stop_source(struct source *source)
{
	if (source->running && source->plugin.stop)
		source->plugin.stop(&source->host);
	source->running = false;
	free(source->host.state);
	source->host.state = NULL;
}

bool sources_provide(const struct sources *sources, const char *what)
{
	for (size_t i = 0; i < sources->count; i++)
		if (sources->all[i].state == PP_SOURCE_ACTIVE &&
		    list_has(sources->all[i].plugin.provides, what))
			return true;
	return false;
}

static void try_source(struct sources *sources, struct source *source)
{
	const struct pp_plugin *plugin = &source->plugin;
	bool exclusive = plugin->flags & PP_PLUGIN_EXCLUSIVE, displaced, unneeded, failed;
	int preferred_cpu = sources->preferred_cpu, outcome;

	host_init(source);
	displaced = exclusive && source->host.provided(&source->host, plugin->provides);
	if (displaced && sources->loop) {
		source->state = PP_SOURCE_STANDBY;
		return;
	}
	source->first_counter = sources->counters.count;
	source->running = true;
	outcome = plugin->probe(&source->host);
	unneeded = outcome == PP_NOT_NEEDED;
	failed = !unneeded &&
		 (outcome || (sources->loop && plugin->start && plugin->start(&source->host)));
	if (failed)
		counters_truncate(&sources->counters, source->first_counter);
	source->counter_count = sources->counters.count - source->first_counter;

	if (failed && !source->reason)
		source->reason = xstrdup("it failed and gave no reason");
	else if (!failed && !displaced && !unneeded &&
		 (exclusive || source->counter_count || plugin->drain))
		source->state = PP_SOURCE_ACTIVE;
	else if (!failed)
		source->state = PP_SOURCE_STANDBY;
	if (source->state != PP_SOURCE_ACTIVE) {
		stop_source(source);
		sources->preferred_cpu = preferred_cpu;
	}
}

static void explain(char **text, const struct source *source)
{
	AUTO_FREE char *line = xasprintf("  %s: %s%s%s", source->name, source->reason,
					 source->remedy ? "; " : "", source->remedy ?: "");

	append_text(text, "\n", line);
}

static char *check_preferred(const struct sources *sources, const char *name)
{
	AUTO_FREE char *names = NULL;
	char *error = NULL;

	for (size_t i = 0; i < sources->count; i++) {
		const struct source *source = &sources->all[i];

		append_text(&names, ", ", source->name);
		if (!streq(source->name, name))
			continue;
		if (source->state != PP_SOURCE_UNAVAILABLE) {
			free(error);
			return NULL;
		}
		set_text(&error, "a plugin that -plugin asks for cannot start:");
		explain(&error, source);
	}
	return error ?: xasprintf("no plugin is named '%s'; there are: %s", name, names ?: "none");
}

static char *check_required(const struct sources *sources, const char *what)
{
	AUTO_FREE char *reasons = NULL;
	bool is_energy = streq(what, "energy"), provided = false;

	for (size_t i = 0; i < sources->count; i++) {
		const struct source *source = &sources->all[i];

		if (!list_has(source->plugin.provides, what))
			continue;
		provided |= source->state == PP_SOURCE_ACTIVE;
		if (source->state == PP_SOURCE_UNAVAILABLE)
			explain(&reasons, source);
	}
	if (streq(what, "temperature"))
		provided = counters_have(&sources->counters, PP_ROLE_TEMPERATURE);
	if (is_energy)
		provided = counters_have(&sources->counters, PP_ROLE_ENERGY);
	if (is_energy ? total_exists(&sources->counters) : provided)
		return NULL;
	if (provided)
		return xstrdup("energy is required, and no meter is known to make a total; "
			       "name them with -knob energy-total=NAME[,NAME]");
	if (!reasons)
		return xasprintf("'%s' is required, and no plugin of this collection type provides "
				 "it; powerprof -check lists what there is",
				 what);
	return xasprintf("'%s' is required, and cannot be measured:\n%s", what, reasons);
}

static char *check_each(const struct sources *sources, const char *list,
			char *(*check)(const struct sources *sources, const char *word))
{
	AUTO_FREE char *copy = xstrdup(list);
	char *error = NULL;
	const char *word;

	for (char *rest = copy; !error && (word = strsep(&rest, ","));)
		error = check(sources, word);
	return error;
}

/* Tracing takes some twenty descriptors a CPU. The app is forked by now and keeps its limit. */
static void allow_more_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

char *sources_start(struct sources *sources)
{
	const struct collect_options *options = sources->options;

	sources->preferred_cpu = -1;
	allow_more_files();
	load_sources(sources);
	privilege_open_any_file(true);
	for (size_t i = 0; i < sources->count; i++) {
		struct source *source = &sources->all[i];

		if (source->library)
			try_source(sources, source);
		/* The libraries of plugins that do not run would be a tenth of our memory. */
		if (source->library && !source->running)
			dlclose(source->library);
	}
	privilege_open_any_file(false);
	return check_each(sources, options->plugins, check_preferred) ?:
	       total_choose(&sources->counters, take_knob(sources, "energy-total")) ?:
	       check_each(sources, options->require, check_required);
}

/* No error, as the plugin that would take it may be of no use on this machine. */
static void note_unused_knobs(const struct sources *sources)
{
	for (size_t i = 0; i < sources->options->knob_count; i++) {
		const char *knob = sources->options->knobs[i];
		AUTO_FREE char *name = xasprintf("%.*s", (int)strcspn(knob, "="), knob);
		AUTO_FREE char *note = xasprintf(
			"Nothing in this collection took the knob '%s'; powerprof(1) lists them.",
			name);

		if (!list_has(sources->asked_knobs, name))
			recorder_emit(sources->recorder,
				      &(struct pp_record){ .kind = PP_RECORD_NOTE, .name = note });
	}
}

void sources_describe(const struct sources *sources)
{
	for (size_t i = 0; i < sources->count; i++) {
		const struct source *source = &sources->all[i];

		recorder_emit(sources->recorder,
			      &(struct pp_record){ .kind = PP_RECORD_SOURCE,
						   .source.state = source->state,
						   .name = source->name,
						   .subject = source->plugin.provides,
						   .reason = source->reason,
						   .remedy = source->remedy });
	}
	counters_describe(&sources->counters, sources->recorder);
	note_unused_knobs(sources);
}

void sources_sample(struct sources *sources, const struct pp_moment *moment, bool best_last)
{
	/* A meter that went away is opened again. */
	privilege_open_any_file(true);
	for (size_t i = 0; i < sources->count; i++) {
		struct source *source = &sources->all[best_last ? sources->count - 1 - i : i];

		if (source->running && source->plugin.sample)
			source->plugin.sample(&source->host, moment);
	}
	privilege_open_any_file(false);
}

void sources_drain(struct sources *sources, const struct pp_moment *checkpoint)
{
	for (size_t i = 0; i < sources->count; i++)
		if (sources->all[i].running && sources->all[i].plugin.drain)
			sources->all[i].plugin.drain(&sources->all[i].host, checkpoint);
}

void sources_stop(struct sources *sources)
{
	for (size_t i = 0; i < sources->count; i++)
		stop_source(&sources->all[i]);
}

void sources_release(struct sources *sources)
{
	sources_stop(sources);
	counters_release(&sources->counters);
	for (size_t i = 0; i < sources->count; i++) {
		free(sources->all[i].name);
		free((char *)sources->all[i].plugin.provides);
		free(sources->all[i].reason);
		free(sources->all[i].remedy);
	}
	free(sources->all);
	free(sources->app_pids);
	free(sources->asked_knobs);
}
