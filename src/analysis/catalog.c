// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/catalog.h"

#include "record/format.h"

#include <math.h>

struct named {
	uint64_t key;
	char *name;
	UT_hash_handle hh;
};

struct info {
	char *key, *value;
};

struct cpu_info *catalog_cpu(struct catalog *catalog, unsigned int cpu, bool online)
{
	while (catalog->cpu_end <= cpu)
		*APPEND(catalog->cpus, catalog->cpu_end) =
			(struct cpu_info){ .core = -1, .cluster = -1 };
	catalog->cpu_count += online && !catalog->cpus[cpu].known;
	catalog->cpus[cpu].known |= online;
	return &catalog->cpus[cpu];
}

static void add_cpu(struct catalog *catalog, const struct pp_record *record)
{
	struct cpu_info *cpu = catalog_cpu(catalog, record->cpu, true);

	cpu->package =
		record->topology.package ? (int)((record->topology.package - 1) & INT32_MAX) : 0;
	cpu->core = (int)(record->topology.core & INT32_MAX) - 1;
	cpu->cluster = (int)(record->topology.cluster & INT32_MAX) - 1;
}

static void add_idle_state(struct catalog *catalog, const struct pp_record *record)
{
	struct idle_state *state;

	if (record->idle_state.index >= PP_MAX_IDLE_STATES)
		return;
	state = &catalog_cpu(catalog, record->cpu, false)->states[record->idle_state.index];
	set_text(&state->name, record->name);
	state->flags = record->idle_state.flags;
	state->latency_us = record->idle_state.latency_us;
	state->residency_us = record->idle_state.residency_us;
	catalog->has_idle_driver = true;
}

static void join_series(struct catalog *catalog, struct counter_info *counter)
{
	const struct pp_counter *about = &counter->about;
	bool by_number = about->role == PP_ROLE_IDLE_TIME || about->role == PP_ROLE_IDLE_ENTRIES;
	char *key = xasprintf("%d %u %s", about->role, about->index, by_number ? "" : about->name);

	counter->series_key = key;
	HASH_FIND(series_hh, catalog->series, key, strlen(key), counter->series);
	if (counter->series) {
		counter->next_in_series = counter->series->next_in_series;
		counter->series->next_in_series = counter;
		return;
	}
	counter->series = counter;
	HASH_ADD_KEYPTR(series_hh, catalog->series, key, strlen(key), counter);
}

static void add_counter(struct catalog *catalog, const struct pp_record *record)
{
	double scale = double_from_bits(record->counter.scale_bits);
	struct counter_info *counter;

	if (!record->name || !isfinite(scale) || catalog_counter(catalog, record->counter.id))
		return;
	counter = xcalloc(1, sizeof(*counter));
	counter->key = record->counter.id;
	counter->source = xstrdup(record->subject);
	counter->about = (struct pp_counter){ .name = xstrdup(record->name),
					      .unit = xstrdup(record->unit),
					      .parent = xstrdup(record->parent),
					      .role = record->counter.role,
					      .coverage = record->counter.coverage,
					      .flags = record->counter.flags,
					      .cpu = record->cpu,
					      .package = record->counter.package,
					      .index = record->counter.index,
					      .scale = scale };
	hash_add(catalog->counters, counter);
	join_series(catalog, counter);
}

static void add_name(struct named **table, uint64_t id, const char *name)
{
	struct named *entry;

	hash_find(*table, &id, entry);
	if (!entry) {
		entry = xcalloc(1, sizeof(*entry));
		entry->key = id;
		hash_add(*table, entry);
	}
	set_text(&entry->name, name);
}

static void add_counter_gap(struct catalog *catalog, const struct pp_record *record)
{
	struct counter_info *counter = catalog_counter(catalog, record->counter_gap.id);

	if (counter)
		counter->gap_reasons |= 1U << (record->counter_gap.reason % 32);
}

void catalog_add(struct catalog *catalog, const struct pp_record *record)
{
	switch (record->kind) {
	case PP_RECORD_INFO:
		*APPEND(catalog->infos, catalog->info_count) =
			(struct info){ xstrdup(record->name), xstrdup(record->subject) };
		break;
	case PP_RECORD_CLOCK:
		catalog->realtime_offset =
			catalog->realtime_offset ?: record->clock.realtime - record->time;
		break;
	case PP_RECORD_CPU:
		add_cpu(catalog, record);
		break;
	case PP_RECORD_IDLE_STATE:
		add_idle_state(catalog, record);
		break;
	case PP_RECORD_SOURCE:
		*APPEND(catalog->sources, catalog->source_count) =
			(struct source_info){ xstrdup(record->name ?: ""), xstrdup(record->subject),
					      xstrdup(record->reason), xstrdup(record->remedy),
					      record->source.state };
		break;
	case PP_RECORD_COUNTER:
		add_counter(catalog, record);
		break;
	case PP_RECORD_COUNTER_GAP:
		add_counter_gap(catalog, record);
		break;
	case PP_RECORD_SYMBOL:
		add_name(&catalog->symbols, record->symbol.id, record->name);
		break;
	case PP_RECORD_IRQ:
		add_name(&catalog->irqs, record->irq.id, record->name);
		break;
	case PP_RECORD_TARGET:
		tasks_add_target(&catalog->tasks, record);
		break;
	case PP_RECORD_TASK:
		tasks_describe(&catalog->tasks, record);
		break;
	case PP_RECORD_DEVICE:
	case PP_RECORD_WAKELOCK:
		devices_describe(&catalog->devices, record);
		break;
	case PP_RECORD_SETTING:
		settings_add(&catalog->settings, record);
		break;
	case PP_RECORD_EDGE:
		schedule_add_edge(&catalog->schedule, record->edge.type, record->time,
				  record->name);
		break;
	case PP_RECORD_NOTE:
		*APPEND(catalog->notes, catalog->note_count) = xstrdup(record->name ?: "");
		break;
	case PP_RECORD_END:
		catalog->ended = true;
		catalog->app_ended = record->end.app_ended;
		catalog->app_exit = record->end.app_exit;
		catalog->app_cpu_ns = record->end.app_cpu_ns;
		catalog->app_switches = record->end.app_switches;
		break;
	default:
		code_add(&catalog->code, record);
	}
}

static void free_named(struct named *entry)
{
	free(entry->name);
	free(entry);
}

static void free_counter(struct counter_info *counter)
{
	free((char *)counter->about.name);
	free((char *)counter->about.unit);
	free((char *)counter->about.parent);
	free(counter->source);
	free(counter->series_key);
	free(counter);
}

void catalog_release(struct catalog *catalog)
{
	schedule_release(&catalog->schedule);
	tasks_release(&catalog->tasks);
	code_release(&catalog->code);
	devices_release(&catalog->devices);
	settings_release(&catalog->settings);
	for (unsigned int cpu = 0; cpu < catalog->cpu_end; cpu++)
		for (int i = 0; i < PP_MAX_IDLE_STATES; i++)
			free(catalog->cpus[cpu].states[i].name);
	for (size_t i = 0; i < catalog->source_count; i++) {
		free(catalog->sources[i].name);
		free(catalog->sources[i].provides);
		free(catalog->sources[i].reason);
		free(catalog->sources[i].remedy);
	}
	for (size_t i = 0; i < catalog->info_count; i++) {
		free(catalog->infos[i].key);
		free(catalog->infos[i].value);
	}
	for (size_t i = 0; i < catalog->note_count; i++)
		free(catalog->notes[i]);
	HASH_CLEAR(series_hh, catalog->series);
	hash_release(catalog->counters, free_counter);
	hash_release(catalog->symbols, free_named);
	hash_release(catalog->irqs, free_named);
	free(catalog->cpus);
	free(catalog->sources);
	free(catalog->infos);
	free(catalog->notes);
}

struct counter_info *catalog_counter(const struct catalog *catalog, uint64_t id)
{
	struct counter_info *counter;

	hash_find(catalog->counters, &id, counter);
	return counter;
}

const char *catalog_info(const struct catalog *catalog, const char *key)
{
	for (size_t i = 0; i < catalog->info_count; i++)
		if (streq(catalog->infos[i].key, key))
			return catalog->infos[i].value;
	return NULL;
}

static const char *name_in(struct named *table, uint64_t id)
{
	struct named *entry;

	hash_find(table, &id, entry);
	return entry && entry->name && *entry->name ? entry->name : NULL;
}

const char *catalog_symbol(const struct catalog *catalog, uint64_t id)
{
	return name_in(catalog->symbols, id);
}

const char *catalog_irq(const struct catalog *catalog, uint64_t irq)
{
	return name_in(catalog->irqs, irq);
}

bool catalog_provides(const struct catalog *catalog, const char *provides)
{
	for (size_t i = 0; i < catalog->source_count; i++)
		if (catalog->sources[i].state == PP_SOURCE_ACTIVE &&
		    list_has(catalog->sources[i].provides, provides))
			return true;
	return false;
}

bool catalog_lacks(const struct catalog *catalog, const char *what)
{
	return list_has(catalog_info(catalog, "lacks"), what);
}

bool catalog_is_complete(const struct catalog *catalog)
{
	return catalog->ended && !catalog->damaged_places && !catalog->schedule.data_limit &&
	       !catalog_info(catalog, "cut_off");
}

/* Without a driver, the kernel reports 0 for its polling loop and 1 for its default halt. */
bool catalog_state_polls(const struct catalog *catalog, unsigned int cpu, unsigned int state)
{
	if (!catalog->has_idle_driver)
		return state == 0;
	return cpu < catalog->cpu_end && (catalog->cpus[cpu].states[state].flags & PP_IDLE_POLLS);
}

const char *catalog_state_name(const struct catalog *catalog, unsigned int cpu, unsigned int state,
			       char buffer[static 16])
{
	if (cpu < catalog->cpu_end && catalog->cpus[cpu].states[state].name)
		return catalog->cpus[cpu].states[state].name;
	if (!catalog->has_idle_driver && !catalog->damaged_places && state <= 1)
		return state ? "idle" : "POLL";
	snprintf(buffer, 16, "state%u", state);
	return buffer;
}
