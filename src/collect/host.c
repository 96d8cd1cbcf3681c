// SPDX-License-Identifier: GPL-2.0-only
#include "collect/host.h"

static struct source *source_of(struct pp_host *host)
{
	return container_of(host, struct source, host);
}

static struct sources *sources_of(struct pp_host *host)
{
	return source_of(host)->sources;
}

const char *take_knob(struct sources *sources, const char *name)
{
	const struct collect_options *options = sources->options;

	if (!list_has(sources->asked_knobs, name))
		append_text(&sources->asked_knobs, ",", name);
	for (size_t i = options->knob_count; i--;)
		if (starts_with(options->knobs[i], name) && options->knobs[i][strlen(name)] == '=')
			return options->knobs[i] + strlen(name) + 1;
	return NULL;
}

static const char *host_knob(struct pp_host *host, const char *name)
{
	return take_knob(sources_of(host), name);
}

static bool host_provided(struct pp_host *host, const char *provides)
{
	return sources_provide(sources_of(host), provides);
}

static int host_refuse(struct pp_host *host, const char *reason, const char *remedy)
{
	/* sudo on the host would change nothing on a target. */
	if (sources_of(host)->options->relay && starts_with(remedy, "run it with sudo"))
		remedy = "log in to the target as root, or add -target-sudo; on Android, run adb "
			 "root";
	set_text(&source_of(host)->reason, reason);
	set_text(&source_of(host)->remedy, remedy);
	return -1;
}

static void host_prefer_cpu(struct pp_host *host, int cpu)
{
	if (sources_of(host)->preferred_cpu < 0)
		sources_of(host)->preferred_cpu = cpu;
}

static void on_data(struct watch *watch)
{
	struct sources *sources = container_of(watch, struct source, watch)->sources;

	priority_review(&sources->priority, true);
	/* All of them, so that threads are described before another source's records name them. */
	sources_drain(sources, NULL);
}

static int host_watch(struct pp_host *host, int fd)
{
	struct loop *loop = sources_of(host)->loop;

	return loop ? loop_watch(loop, fd, &source_of(host)->watch) : 0;
}

static void host_unwatch(struct pp_host *host, int fd)
{
	if (sources_of(host)->loop)
		loop_unwatch(sources_of(host)->loop, fd);
}

static void host_emit(struct pp_host *host, const struct pp_record *record)
{
	if (record->cpu < PP_MAX_CPUS && record->kind <= UINT8_MAX)
		recorder_emit(sources_of(host)->recorder, record);
}

static int host_add_counter(struct pp_host *host, const struct pp_counter *counter)
{
	if (!counter->name || counter->cpu >= PP_MAX_CPUS)
		return -1;
	return counters_add(&sources_of(host)->counters, counter, source_of(host)->name);
}

static void host_update(struct pp_host *host, int id, uint64_t raw)
{
	counters_update(&sources_of(host)->counters, id, (struct reading){ raw, now_ns() });
}

static void host_fail(struct pp_host *host, int id)
{
	counters_update(&sources_of(host)->counters, id, (struct reading){ 0 });
}

static int host_keep_binary(struct pp_host *host, const char *name, int fd)
{
	const struct result *result = sources_of(host)->result;

	return result && result->path ? result_keep_binary(result, name, fd) : 0;
}

void host_init(struct source *source)
{
	source->watch.ready = on_data;
	source->host = (struct pp_host){
		.size = sizeof(source->host),
		.types = source->sources->options->types,
		.quiet = wants_quiet(source->sources->options),
		.state = xcalloc(1, MAX(source->plugin.state_size, 1)),
		.knob = host_knob,
		.provided = host_provided,
		.refuse = host_refuse,
		.prefer_cpu = host_prefer_cpu,
		.watch = host_watch,
		.emit = host_emit,
		.add_counter = host_add_counter,
		.update = host_update,
		.fail = host_fail,
		.app_pids = source->sources->app_pids,
		.app_pid_count = source->sources->app_pid_count,
		.keep_binary = host_keep_binary,
		.unwatch = host_unwatch,
	};
}
