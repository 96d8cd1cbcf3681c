// SPDX-License-Identifier: GPL-2.0-only
#include "metrics/machine.h"

#include "analysis/usage.h"

#define PACKAGE_ROOM 16

static const char *package_label(char text[static PACKAGE_ROOM], int package)
{
	snprintf(text, PACKAGE_ROOM, "%d", package);
	return text;
}

/* A meter that cannot be read just now is left out: a flat counter would say 0 W. */
static void add_meter(struct page *page, const struct pp_counter *about, struct measurement ever,
		      struct measurement recent)
{
	const char *labels[] = { about->name, about->flags & PP_COUNTER_IN_TOTAL ? "1" : "0",
				 about->flags & PP_COUNTER_ESTIMATE ? "estimated" : "measured" };

	if (isnan(recent.total))
		return;
	page_add(page, METRIC_ENERGY, ever.total, labels);
	page_add(page, METRIC_ENERGY_READ, ever.seconds, labels);
	page_add(page, METRIC_POWER, recent.average, labels);
}

static void add_counter(struct page *page, const struct counter_info *counter,
			const struct stretch *ever, const struct stretch *recent)
{
	const struct pp_counter *about = &counter->about;
	const struct catalog *catalog = ever->catalog;
	struct measurement all = stretch_counter(ever, counter);
	char package[PACKAGE_ROOM];

	if (about->role == PP_ROLE_ENERGY)
		add_meter(page, about, all, stretch_counter(recent, counter));
	else if (about->role == PP_ROLE_TEMPERATURE)
		PAGE_ADD(page, METRIC_TEMPERATURE, stretch_counter(recent, counter).average,
			 about->name);
	else if (about->role == PP_ROLE_THROTTLED)
		PAGE_ADD(page, METRIC_THROTTLED, all.total, about->name);
	else if (about->role == PP_ROLE_PACKAGE_STATE)
		PAGE_ADD(page, METRIC_PACKAGE_STATE, all.total,
			 package_label(package, (int)about->package), about->name);
	else if (about->role == PP_ROLE_CORE_STATE && about->cpu < catalog->cpu_end)
		PAGE_ADD(page, METRIC_CORE_STATE, all.total,
			 package_label(package, catalog->cpus[about->cpu].package), about->name);
	else if (about->role == PP_ROLE_PROFILER_TIME)
		page_add(page, METRIC_SELF_CPU, all.total, NULL);
	else if (about->role == PP_ROLE_PROFILER_WAKEUPS)
		page_add(page, METRIC_SELF_WAKEUPS, round(all.total), NULL);
}

static void add_cpu(struct page *page, const struct catalog *catalog, unsigned int cpu,
		    const struct usage *usage)
{
	char package[PACKAGE_ROOM], state[16];

	package_label(package, catalog->cpus[cpu].package);
	if (usage->counted > 0) {
		PAGE_ADD(page, METRIC_CYCLES, round(usage->cycles), package);
		PAGE_ADD(page, METRIC_UNHALTED, usage->unhalted, package);
	}
	if (usage->busy + usage->idle <= 0)
		return;
	PAGE_ADD(page, METRIC_BUSY, usage->busy, package);
	if (!usage->has_states)
		PAGE_ADD(page, METRIC_IDLE, usage->idle, package, "(idle)");
	for (unsigned int i = 0; usage->has_states && i < PP_MAX_IDLE_STATES; i++)
		if (catalog->cpus[cpu].states[i].name || usage->states[i].seconds > 0)
			PAGE_ADD(page, METRIC_IDLE, usage->states[i].seconds, package,
				 catalog_state_name(catalog, cpu, i, state));
	/* Statistics count wake-ups, and know no causes. */
	if (!usage->traced)
		PAGE_ADD(page, METRIC_WAKEUPS, usage->wakeups, "unknown");
}

static void add_frequencies(struct page *page, const struct stretch *recent)
{
	const struct catalog *catalog = recent->catalog;
	AUTO_FREE struct usage *cpus = usage_by_cpu(recent);
	struct tally packages = { 0 };
	char package[PACKAGE_ROOM];

	for (unsigned int cpu = 0; cpu < catalog->cpu_end; cpu++) {
		struct sums *sums = tally_at(
			&packages, tally_key(TALLY_REQUESTED, 0, catalog->cpus[cpu].package, NULL));

		sums->ns += (uint64_t)(cpus[cpu].requested * NS_PER_S);
		sums->value += cpus[cpu].requested_khz_seconds;
	}
	hash_for_each(entry, packages.entries)
		PAGE_ADD(page, METRIC_REQUESTED_FREQUENCY,
			 round(1e3 * ratio(entry->sums.value, to_seconds(entry->sums.ns))),
			 package_label(package, (int)entry->key.index));
	tally_release(&packages);
}

void page_add_machine(struct page *page, const struct stretch *ever, const struct stretch *recent)
{
	const struct catalog *catalog = ever->catalog;
	AUTO_FREE struct usage *cpus = usage_by_cpu(ever);

	hash_for_each(counter, catalog->counters)
		add_counter(page, counter, ever, recent);
	for (unsigned int cpu = 0; cpu < catalog->cpu_end; cpu++)
		add_cpu(page, catalog, cpu, &cpus[cpu]);
	add_frequencies(page, recent);
	for (size_t i = 0; i < catalog->source_count; i++)
		if (catalog->sources[i].state != PP_SOURCE_STANDBY)
			PAGE_ADD(page, METRIC_SOURCE, catalog->sources[i].state == PP_SOURCE_ACTIVE,
				 catalog->sources[i].name);
	page_add(page, METRIC_LOST,
		 (double)tally_get(ever->tally, tally_key(TALLY_LOST, 0, 0, NULL)).count, NULL);
}
