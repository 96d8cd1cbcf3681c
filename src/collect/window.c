// SPDX-License-Identifier: GPL-2.0-only
#include "collect/window.h"

#include "collect/machine.h"
#include "collect/relay.h"

#include <sched.h>
#include <sys/resource.h>

#define FLUSH_PERIOD NS_PER_S
#define SHORTEST_SUSPEND (10 * NS_PER_MS)

uint64_t window_interval(const struct collect_options *options)
{
	return options->interval_ns
		       ?: (options->types == PP_COLLECT_SLEEP ? 1000 : 100) * NS_PER_MS;
}

static struct pp_moment moment_now(const struct window *window, bool edge)
{
	return (struct pp_moment){ .time = now_ns(),
				   .edge = edge,
				   .thorough = edge || !window->quiet,
				   .cpu = sched_getcpu() };
}

static void read_own_cost(struct window *window)
{
	struct counters *counters = &window->sources->counters;
	uint64_t now, cpu_ns, wakeups;
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	cpu_ns = cpu_ns_of(&usage);
	wakeups = usage.ru_nvcsw;
	relay_add_cost(window->sources->options->relay, &cpu_ns, &wakeups);
	now = now_ns();
	counters_update(counters, window->own_time, (struct reading){ cpu_ns / NS_PER_US, now });
	counters_update(counters, window->own_wakeups, (struct reading){ wakeups, now });
}

/* Firmware may reset any counter in a suspend, so no increase is taken across one. */
static bool notice_suspend(struct window *window)
{
	struct sources *sources = window->sources;
	uint64_t suspended = suspended_ns(), before = window->suspended_ns;

	window->suspended_ns = MAX(suspended, before);
	if (suspended < before + SHORTEST_SUSPEND)
		return false;
	if (window->measuring)
		counters_break(&sources->counters, sources->recorder, PP_GAP_SUSPEND);
	recorder_emit(sources->recorder,
		      &(struct pp_record){ .kind = PP_RECORD_SUSPEND,
					   .suspend.length_ns = suspended - before });
	machine_describe_clocks(sources->recorder);
	return true;
}

static void read_counters(struct window *window, struct pp_moment *moment)
{
	struct sources *sources = window->sources;

	sources_sample(sources, moment, false);
	if (notice_suspend(window)) {
		moment->thorough = true;
		sources_sample(sources, moment, false);
		read_own_cost(window);
	} else if (moment->edge) {
		read_own_cost(window);
	}
	counters_commit(&sources->counters, sources->recorder, moment->edge ? moment->time : 0);
	if (moment->thorough || moment->overdue)
		window->last_full_read = moment->time;
}

static void on_sample(struct deadline *deadline)
{
	struct window *window = container_of(deadline, struct window, sample);
	struct pp_moment moment = moment_now(window, false);

	moment.overdue = window->every_meter ||
			 deadline->when - window->last_full_read > window->safe_period;
	read_counters(window, &moment);
}

static void emit_edge(struct window *window, enum pp_edge type, uint64_t time, const char *label)
{
	recorder_emit(window->sources->recorder, &(struct pp_record){ .kind = PP_RECORD_EDGE,
								      .time = time,
								      .edge.type = type,
								      .name = label });
}

static void on_flush(struct deadline *deadline)
{
	struct window *window = container_of(deadline, struct window, flush);
	struct sources *sources = window->sources;
	struct recorder *recorder = sources->recorder;
	uint64_t limit = sources->options->data_limit;
	struct pp_moment moment = moment_now(window, false);

	if (!notice_suspend(window) && window->measuring) {
		read_own_cost(window);
		counters_commit(&sources->counters, recorder, 0);
	}
	sources_drain(sources, &moment);
	recorder_flush(recorder, moment.time);
	priority_review(&sources->priority, false);
	if (limit && !window->limited && recorder->writer &&
	    writer_bytes(recorder->writer) >= limit) {
		window->limited = recorder->drop_detail = true;
		emit_edge(window, PP_EDGE_DATA_LIMIT, moment.time, NULL);
	}
}

static void stay_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

void window_init(struct window *window, struct sources *sources)
{
	const struct collect_options *options = sources->options;
	struct counters *counters = &sources->counters;

	*window = (struct window){
		.sources = sources,
		.sample.expired = on_sample,
		.flush = { .expired = on_flush, .period = FLUSH_PERIOD },
		.quiet = wants_quiet(options),
		.safe_period = counters_safe_period(counters),
		.suspended_ns = suspended_ns(),
	};
	window->sample.period = MIN(window_interval(options), window->safe_period);
	window->own_time = counters_add(counters,
					&(struct pp_counter){ .name = "powerprof",
							      .role = PP_ROLE_PROFILER_TIME,
							      .scale = 1e-6 },
					"core");
	window->own_wakeups = counters_add(
		counters,
		&(struct pp_counter){ .name = "powerprof", .role = PP_ROLE_PROFILER_WAKEUPS },
		"core");
	loop_add_deadline(sources->loop, &window->sample);
	loop_add_deadline(sources->loop, &window->flush);
	priority_raise(&sources->priority);
	if (sources->preferred_cpu >= 0)
		stay_on(sources->preferred_cpu);
}

void window_resume(struct window *window)
{
	struct sources *sources = window->sources;
	struct pp_moment moment = moment_now(window, true);

	if (window->measuring)
		return;
	/* What is buffered belongs to the pause. */
	sources_drain(sources, &moment);
	recorder_flush(sources->recorder, 0);
	notice_suspend(window);
	counters_restart(&sources->counters);
	sources_sample(sources, &moment, true);
	read_own_cost(window);

	window->measuring = true;
	window->resumed = window->last_full_read = now_ns();
	window->began = window->began ?: window->resumed;
	sources->recorder->drop_detail = window->limited;
	emit_edge(window, PP_EDGE_RESUME, window->resumed, NULL);
	counters_commit(&sources->counters, sources->recorder, window->resumed);
	recorder_flush(sources->recorder, window->resumed);
	/* From one origin, so that a sample and a flush share a wake-up. */
	window->sample.when = window->resumed + window->sample.period;
	window->flush.when = window->resumed + FLUSH_PERIOD;
}

static void close_window(struct window *window, enum pp_edge type)
{
	struct sources *sources = window->sources;
	struct pp_moment moment = moment_now(window, true);

	emit_edge(window, type, moment.time, NULL);
	if (window->measuring) {
		read_counters(window, &moment);
		window->measured_ns += moment.time - window->resumed;
	}
	sources_drain(sources, &moment);
	window->measuring = false;
	window->began = window->began ?: moment.time;
	window->sample.when = 0;
	window->flush.when = type == PP_EDGE_STOP ? 0 : moment.time + FLUSH_PERIOD;
	sources->recorder->drop_detail = true;
	recorder_flush(sources->recorder, moment.time);
}

void window_begin(struct window *window, bool paused)
{
	if (paused)
		close_window(window, PP_EDGE_PAUSE);
	else
		window_resume(window);
}

void window_pause(struct window *window)
{
	if (window->measuring)
		close_window(window, PP_EDGE_PAUSE);
}

void window_mark(struct window *window, const char *label)
{
	struct pp_moment moment = moment_now(window, true);

	emit_edge(window, PP_EDGE_MARK, moment.time, label);
	if (window->measuring)
		read_counters(window, &moment);
}

void window_peek(struct window *window)
{
	if (window->measuring)
		on_sample(&window->sample);
	on_flush(&window->flush);
}

void window_end(struct window *window)
{
	close_window(window, PP_EDGE_STOP);
	priority_restore(&window->sources->priority);
}

uint64_t window_measured_ns(const struct window *window)
{
	return window->measured_ns + (window->measuring ? now_ns() - window->resumed : 0);
}
