// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/usage.h"

#include <math.h>

static void add_wakeups(struct usage *usage, double count)
{
	usage->wakeups = fmax(usage->wakeups, 0) + count;
}

static void add_counter(struct usage *usage, const struct catalog *catalog,
			const struct pp_counter *about, const struct sums *sums)
{
	struct state_usage *state = &usage->states[about->index % PP_MAX_IDLE_STATES];
	double seconds = to_seconds(sums->ns);

	switch (about->role) {
	case PP_ROLE_IDLE_TIME:
		state->seconds += sums->value;
		usage->statistics_seconds += about->index ? 0 : seconds;
		break;
	case PP_ROLE_IDLE_ENTRIES:
		state->entries += sums->value;
		state->exits += sums->value;
		if (!catalog_state_polls(catalog, about->cpu, about->index % PP_MAX_IDLE_STATES))
			add_wakeups(usage, sums->value);
		break;
	case PP_ROLE_ANY_IDLE_TIME:
		usage->any_idle += sums->value;
		usage->any_idle_seconds += seconds;
		break;
	case PP_ROLE_UNHALTED_TIME:
		usage->unhalted += fmin(sums->value, seconds);
		usage->counted += seconds;
		break;
	case PP_ROLE_CYCLES:
		usage->cycles += sums->value;
		break;
	case PP_ROLE_FREQUENCY_TIME:
		usage->requested += sums->value;
		usage->requested_khz_seconds += sums->value * about->index;
		break;
	default:
		break;
	}
}

static void add_entry(struct usage *usage, const struct catalog *catalog,
		      const struct tally_entry *entry)
{
	struct state_usage *state = &usage->states[entry->key.index % PP_MAX_IDLE_STATES];
	const struct sums *sums = &entry->sums;

	switch (entry->key.kind) {
	case TALLY_BUSY:
		usage->traced = true;
		usage->busy += to_seconds(sums->ns);
		break;
	case TALLY_IDLE:
		usage->traced = true;
		state->seconds += to_seconds(sums->ns);
		state->entries += (double)sums->count;
		state->exits += sums->value;
		break;
	case TALLY_OFFLINE:
		usage->offline += to_seconds(sums->ns);
		break;
	case TALLY_WAKEUP:
		add_wakeups(usage, (double)sums->count);
		break;
	case TALLY_REQUESTED:
		usage->requested += to_seconds(sums->ns);
		usage->requested_khz_seconds += sums->value;
		break;
	case TALLY_COUNTER:
		add_counter(usage, catalog,
			    &((const struct counter_info *)entry->key.subject)->about, sums);
		break;
	default:
		break;
	}
}

static void settle(struct usage *usage, const struct catalog *catalog)
{
	for (int i = 0; i < PP_MAX_IDLE_STATES; i++)
		usage->idle += usage->states[i].seconds;
	usage->has_states = usage->traced || usage->statistics_seconds > 0;
	if (usage->traced && catalog_lacks(catalog, "sleeps")) {
		/* All that is known is when the idle task ran. */
		usage->has_states = false;
		memset(usage->states, 0, sizeof(usage->states));
	} else if (usage->traced) {
		add_wakeups(usage, 0);
	} else if (usage->has_states) {
		/* Credit that came late is spread evenly, so a short stretch can get too much. */
		for (int i = 0; usage->idle > usage->statistics_seconds && i < PP_MAX_IDLE_STATES;
		     i++)
			usage->states[i].seconds *= usage->statistics_seconds / usage->idle;
		usage->idle = fmin(usage->idle, usage->statistics_seconds);
		usage->busy = usage->statistics_seconds - usage->idle;
	} else {
		usage->idle = fmin(usage->any_idle, usage->any_idle_seconds);
		usage->busy = usage->any_idle_seconds - usage->idle;
	}
	usage->wakeups = round(usage->wakeups);
}

struct usage *usage_by_cpu(const struct stretch *stretch)
{
	const struct catalog *catalog = stretch->catalog;
	struct usage *cpus = xcalloc(catalog->cpu_end, sizeof(*cpus));

	for (unsigned int cpu = 0; cpu < catalog->cpu_end; cpu++)
		cpus[cpu].wakeups = NAN;
	hash_for_each(entry, stretch->tally->entries) {
		const struct counter_info *counter = entry->key.subject;
		unsigned int cpu =
			entry->key.kind == TALLY_COUNTER ? counter->about.cpu : entry->key.cpu;

		if (cpu < catalog->cpu_end)
			add_entry(&cpus[cpu], catalog, entry);
	}
	for (unsigned int cpu = 0; cpu < catalog->cpu_end; cpu++)
		settle(&cpus[cpu], catalog);
	return cpus;
}

struct usage usage_of_machine(const struct stretch *stretch)
{
	struct usage usage = { .wakeups = NAN };

	hash_for_each(entry, stretch->tally->entries)
		add_entry(&usage, stretch->catalog, entry);
	settle(&usage, stretch->catalog);
	return usage;
}

double usage_busy_percent(const struct usage *usage)
{
	return 100 * ratio(usage->busy, usage->busy + usage->idle);
}

double usage_busy_mhz(const struct usage *usage)
{
	return ratio(usage->cycles, usage->unhalted) / 1e6;
}

double usage_average_mhz(const struct usage *usage)
{
	return ratio(usage->cycles, usage->counted) / 1e6;
}

double usage_requested_mhz(const struct usage *usage)
{
	return ratio(usage->requested_khz_seconds, usage->requested) / 1e3;
}
