// SPDX-License-Identifier: GPL-2.0-only
#include "metrics/page.h"

#include "report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#define MOST_LABELS 4

struct series {
	char *labels;
	double value, published;
	bool is_given, was_published;
	UT_hash_handle hh;
};

/* A name that ends in _total is a counter's, and any other a gauge's. */
static const struct {
	const char *name, *help, *labels[MOST_LABELS];
} metrics[METRIC_COUNT] = {
#define METER_LABELS                          \
	{                                     \
		"domain", "in_total", "basis" \
	}
	[METRIC_ENERGY] = { "energy_joules_total",
			    "Energy of a domain. Domains overlap: add only those in the total.",
			    METER_LABELS },
	[METRIC_ENERGY_READ] = { "energy_read_seconds_total",
				 "Time for which a domain's energy is known.", METER_LABELS },
	[METRIC_POWER] = { "power_watts", "Average power of a domain since the last update.",
			   METER_LABELS },
	[METRIC_BUSY] = { "cpu_busy_seconds_total",
			  "Time that a package's CPUs were not idle.",
			  { "package" } },
	[METRIC_IDLE] = { "cpu_idle_seconds_total",
			  "Time that a package's CPUs spent in the idle state that the kernel "
			  "requested.",
			  { "package", "state" } },
	[METRIC_CORE_STATE] = { "core_state_seconds_total",
				"Time that a package's CPUs spent in the idle state that their "
				"cores achieved.",
				{ "package", "state" } },
	[METRIC_PACKAGE_STATE] = { "package_state_seconds_total",
				   "Time that a package spent in the idle state that it achieved.",
				   { "package", "state" } },
	[METRIC_CYCLES] = { "cpu_cycles_total", "Cycles of a package's CPUs.", { "package" } },
	[METRIC_UNHALTED] = { "cpu_unhalted_seconds_total",
			      "Time in which a package's CPUs ran those cycles.",
			      { "package" } },
	[METRIC_REQUESTED_FREQUENCY] = { "cpu_requested_frequency_hertz",
					 "Average frequency that the kernel requested since the "
					 "last update.",
					 { "package" } },
	[METRIC_THROTTLED] = { "throttled_seconds_total",
			       "Time held back for a reason, added over the CPUs or packages that "
			       "report it.",
			       { "reason" } },
	[METRIC_TEMPERATURE] = { "temperature_celsius",
				 "Temperature since the last update, of the hottest sensor of this "
				 "name.",
				 { "sensor" } },
	[METRIC_WAKEUPS] = { "wakeups_total",
			     "Times that a CPU left idle, by the kind of cause.",
			     { "kind" } },
	[METRIC_PROCESS_CPU] = { "process_cpu_seconds_total",
				 "CPU time of the processes of one name.",
				 { "process" } },
	[METRIC_PROCESS_WAKEUPS] = { "process_wakeups_total",
				     "Times that a CPU left idle for the processes of one name.",
				     { "process" } },
	[METRIC_PROCESS_ENERGY] = { "process_estimated_energy_joules_total",
				    "An estimate of the energy of the processes of one name.",
				    { "process" } },
	[METRIC_SOURCE] = { "source_active",
			    "1 for a source in use, and 0 for one that is unavailable.",
			    { "source" } },
	[METRIC_LOST] = { "lost_records_total",
			  "Records that the collector could not keep up with." },
	[METRIC_SELF_CPU] = { "self_cpu_seconds_total", "The collector's own CPU time." },
	[METRIC_SELF_WAKEUPS] = { "self_wakeups_total", "Times that the collector was woken." },
	[METRIC_UPDATED] = { "last_update_timestamp_seconds", "When this file was written." },
	[METRIC_BUILD] = { "build_info", "The collector's version.", { "version" } },
};

static bool is_counter(enum metric metric)
{
	return streq(strrchr(metrics[metric].name, '_'), "_total");
}

static char *as_label(const char *name, const char *value)
{
	AUTO_FREE char *printable = text_printable(value, 0);
	AUTO_FREE char *escaped = xcalloc(2 * strlen(printable) + 1, 1);
	char *at = escaped;

	for (const char *from = printable; *from; *at++ = *from++)
		if (*from == '"' || *from == '\\')
			*at++ = '\\';
	return xasprintf("%s=\"%s\"", name, escaped);
}

static struct series *series_of(struct page *page, enum metric metric, const char *const *values)
{
	const char *const *names = metrics[metric].labels;
	AUTO_FREE char *labels = NULL;
	struct series *series;
	const char *key;

	for (int i = 0; i < MOST_LABELS && names[i]; i++) {
		AUTO_FREE char *label = as_label(names[i], values[i]);

		append_text(&labels, ",", label);
	}
	key = labels ?: "";
	HASH_FIND_STR(page->series[metric], key, series);
	if (!series) {
		series = xcalloc(1, sizeof(*series));
		series->labels = xstrdup(key);
		HASH_ADD_STR(page->series[metric], labels, series);
	}
	return series;
}

void page_add(struct page *page, enum metric metric, double value, const char *const *labels)
{
	struct series *series = isnan(value) ? NULL : series_of(page, metric, labels);

	if (!series)
		return;
	if (!series->is_given)
		series->value = value;
	else if (metric == METRIC_TEMPERATURE)
		series->value = fmax(series->value, value);
	else
		series->value += value;
	series->is_given = true;
}

void page_hold(struct page *page, enum metric metric)
{
	hash_for_each(series, page->series[metric]) {
		series->value = series->published;
		series->is_given = series->was_published;
	}
}

static void free_series(struct series *series)
{
	free(series->labels);
	free(series);
}

static void settle(struct page *page, enum metric metric)
{
	struct series *series, *next;

	HASH_ITER(hh, page->series[metric], series, next) {
		if (!series->is_given && page->series[metric]) {
			HASH_DEL(page->series[metric], series);
			free_series(series);
			continue;
		}
		/* Idle time that the kernel credits late takes back busy time: no reset to
		 * Prometheus. */
		series->published =
			is_counter(metric) ? fmax(series->published, series->value) : series->value;
		series->was_published = true;
		series->is_given = false;
	}
}

static void print_metric(FILE *out, const struct page *page, enum metric metric)
{
	const char *name = metrics[metric].name;

	if (page->series[metric])
		fprintf(out, "# HELP powerprof_%s %s\n# TYPE powerprof_%s %s\n", name,
			metrics[metric].help, name, is_counter(metric) ? "counter" : "gauge");
	hash_for_each(series, page->series[metric])
		fprintf(out,
			*series->labels ? "powerprof_%s{%s} %.15g\n" : "powerprof_%s%s %.15g\n",
			name, series->labels, round(series->published * 1e9) / 1e9);
}

/* node_exporter, which is another user, must be able to read it. */
static mode_t usual_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

/* There is no fsync: after a crash the figures are stale anyway, and it would wake the disk. */
int page_publish(struct page *page, const char *path)
{
	/* node_exporter reads only names that end in .prom. */
	AUTO_FREE char *draft = xasprintf("%s.XXXXXX", path);
	int fd = mkostemp(draft, O_CLOEXEC);
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
	int error = out ? 0 : errno;

	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		settle(page, metric);
		if (out)
			print_metric(out, page, metric);
	}
	if (!out)
		return error;
	fchmod(fd, usual_mode());
	error = fflush(out) || ferror(out) ? errno : 0;
	if (fclose(out) || (!error && rename(draft, path)))
		error = errno;
	if (error)
		unlink(draft);
	return error;
}

void page_release(struct page *page)
{
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		hash_release(page->series[metric], free_series);
}
