// SPDX-License-Identifier: GPL-2.0-only
/* The reports with a row per slice of time: the same series, by interval or by phase. */
#include "analysis/figures.h"
#include "report/reports.h"

static const struct column interval_columns[] = {
	{ .name = "time_s", COLUMN_SECONDS },
	{ .name = "phase", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
};

static const struct column phase_columns[] = {
	{ .name = "phase", COLUMN_TEXT },
	{ .name = "time_s", COLUMN_SECONDS },
};

static const struct column common_columns[] = {
	{ .name = "seconds", COLUMN_SECONDS, MERGE_SUM },
	{ .name = "joules", COLUMN_REAL, MERGE_SUM, .decimals = 3 },
	{ .name = "wakeups", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "app_wakeups", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "power_w", COLUMN_REAL, MERGE_MEAN, .decimals = 3 },
	{ .name = "wakeups_per_s", COLUMN_REAL, MERGE_MEAN, .decimals = 1, .weight = "watched_s" },
	{ .name = "busy_percent", COLUMN_REAL, MERGE_MEAN, .decimals = 2, .weight = "seen_s" },
	WEIGHT_COLUMN("watched_s"),
	WEIGHT_COLUMN("seen_s"),
	WEIGHT_COLUMN("unhalted_s"),
};

/* Goes through the further series twice in the same way: for their columns, and for each row. */
struct series_walk {
	struct table *table;
	union cell *next;   /* NULL while adding columns */
	const char *weight; /* of the series that are put, or NULL for the seconds */
};

/* A meter may well be named "power", and must not take the total's column. */
static char *unused_name(const struct table *table, const char *name, const char *suffix)
{
	for (int number = 1;; number++) {
		char *full_name = number > 1 ? xasprintf("%s_%d_%s", name, number, suffix)
					     : xasprintf("%s_%s", name, suffix);

		for (char *space = full_name; (space = strchr(space, ' '));)
			*space = '_';
		if (table_column(table, full_name) < 0)
			return full_name;
		free(full_name);
	}
}

static void put(struct series_walk *walk, const char *name, const char *suffix, int decimals,
		double value)
{
	AUTO_FREE char *full_name = NULL;

	if (walk->next) {
		*walk->next++ = NUMBER(value);
		return;
	}
	full_name = unused_name(walk->table, name, suffix);
	table_add_columns(
		walk->table,
		&(struct column){ full_name, COLUMN_REAL, MERGE_MEAN, 0, decimals, walk->weight },
		1);
}

static void put_counter(struct series_walk *walk, const struct pp_counter *about, double average)
{
	AUTO_FREE char *suffix = NULL;

	switch (about->role) {
	case PP_ROLE_ENERGY:
		put(walk, about->name, "w", 3, average);
		break;
	case PP_ROLE_TEMPERATURE:
		put(walk, about->name, "c", 1, average);
		break;
	case PP_ROLE_CORE_STATE:
	case PP_ROLE_PACKAGE_STATE:
		put(walk, about->name, "achieved_percent", 2, average > 1 ? 100 : 100 * average);
		break;
	case PP_ROLE_THROTTLED:
		put(walk, about->name, "throttled_percent", 2, average > 1 ? 100 : 100 * average);
		break;
	case PP_ROLE_PLAIN:
		suffix = xasprintf("%s%s", about->unit ?: "count",
				   about->flags & PP_COUNTER_LEVEL ? "" : "_per_s");
		put(walk, about->name, suffix, 3, average);
		break;
	default:
		break;
	}
}

/* Which of the optional series a run has at all. */
struct series_present {
	int state_cpu[PP_MAX_IDLE_STATES]; /* a CPU that has the state, or -1 */
	bool requested_mhz, achieved_mhz;
};

static void find_series(const struct report_input *input, struct series_present *present)
{
	const struct catalog *catalog = input->catalog;

	*present = (struct series_present){ 0 };
	for (int i = 0; i < PP_MAX_IDLE_STATES; i++) {
		present->state_cpu[i] = -1;
		for (unsigned int cpu = catalog->cpu_end; cpu--;)
			if (catalog->cpus[cpu].states[i].name)
				present->state_cpu[i] = (int)cpu;
	}
	for (size_t slice = 0; slice < input->count; slice++) {
		struct usage usage = usage_of_machine(&input->stretches[slice]);

		present->requested_mhz |= usage.requested > 0;
		present->achieved_mhz |= usage.counted > 0;
		for (int i = 0; i < PP_MAX_IDLE_STATES; i++)
			if (usage.states[i].seconds > 0)
				present->state_cpu[i] = MAX(present->state_cpu[i], 0);
	}
}

static void walk_series(struct series_walk walk, const struct series_present *present,
			const struct stretch *stretch, const struct figures *figures)
{
	const struct usage *usage = &figures->usage;
	char buffer[16];

	walk.weight = "seen_s";
	for (int i = 0; i < PP_MAX_IDLE_STATES; i++)
		if (present->state_cpu[i] >= 0)
			put(&walk,
			    catalog_state_name(stretch->catalog, present->state_cpu[i], i, buffer),
			    "percent", 2,
			    usage->has_states
				    ? 100 * usage->states[i].seconds / (usage->busy + usage->idle)
				    : NAN);
	walk.weight = NULL;
	if (present->requested_mhz)
		put(&walk, "requested", "mhz", 0, figures->requested_mhz);
	if (present->achieved_mhz) {
		walk.weight = "unhalted_s";
		put(&walk, "busy", "mhz", 0, figures->busy_mhz);
		walk.weight = NULL;
		put(&walk, "average", "mhz", 0, figures->average_mhz);
	}
	for (const struct counter_info *series = stretch->catalog->series; series;
	     series = series->series_hh.next)
		put_counter(&walk, &series->about, stretch_series(stretch, series).average);
}

static const char *phase_at(const struct schedule *schedule, uint64_t time)
{
	const struct measured *span = schedule_span_after(schedule, time);

	return span ? schedule->phases[span->phase].label : NULL;
}

static void build_slices(struct table *table, const struct report_input *input, bool by_phase)
{
	const struct schedule *schedule = &input->catalog->schedule;
	const struct stretch nothing = { .catalog = input->catalog, .tally = &(struct tally){ 0 } };
	AUTO_FREE union cell *cells = NULL;
	struct series_present present;
	struct figures figures;

	find_series(input, &present);
	figures_compute(&figures, &nothing);
	table->weight = "seconds";
	table_add_columns(table, by_phase ? phase_columns : interval_columns, 2);
	table_add_columns(table, common_columns, ARRAY_SIZE(common_columns));
	walk_series((struct series_walk){ .table = table }, &present, &nothing, &figures);
	cells = xcalloc(table->column_count, sizeof(*cells));

	for (size_t i = 0; i < input->count; i++) {
		const struct stretch *stretch = &input->stretches[i];
		union cell *next = cells + 2;

		if (stretch->from == stretch->to)
			continue;
		figures_compute(&figures, stretch);
		cells[by_phase] = NUMBER(stretch_start(stretch));
		cells[!by_phase] = TEXT(by_phase ? schedule->phases[i].label
						 : phase_at(schedule, stretch->from));
		*next++ = NUMBER(figures.duration_s);
		*next++ = NUMBER(figures.energy_j);
		*next++ = NUMBER(figures.wakeups);
		*next++ = NUMBER(figures.app_wakeups);
		*next++ = NUMBER(figures.average_w);
		*next++ = NUMBER(figures.wakeups_per_s);
		*next++ = NUMBER(figures.busy_percent);
		*next++ = NUMBER(figures.watched_s);
		*next++ = NUMBER(figures.usage.busy + figures.usage.idle);
		*next++ = NUMBER(figures.usage.unhalted);
		walk_series((struct series_walk){ table, .next = next }, &present, stretch,
			    &figures);
		table_add_row(table, cells);
	}
}

void build_timeline(struct table *table, const struct report_input *input)
{
	build_slices(table, input, false);
}

void build_phases(struct table *table, const struct report_input *input)
{
	build_slices(table, input, true);
}
