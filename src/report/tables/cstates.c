// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/usage.h"
#include "report/reports.h"

/* Less than this is the rounding of the parts, and no gap. */
#define SMALLEST_GAP_S 1e-7

static const struct column columns[] = {
	{ .name = "cpu", COLUMN_INTEGER, .flags = COLUMN_SCOPE },
	{ .name = "state", COLUMN_TEXT },
	{ .name = "index", COLUMN_INTEGER },
	{ .name = "basis", COLUMN_TEXT, .flags = COLUMN_SCOPE | COLUMN_ALWAYS },
	{ .name = "scope", COLUMN_TEXT, .flags = COLUMN_SCOPE | COLUMN_ALWAYS },
	{ .name = "package", COLUMN_INTEGER, .flags = COLUMN_SCOPE },
	{ .name = "entries", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "exits", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "seconds", COLUMN_SECONDS, MERGE_SUM },
	{ .name = "percent", COLUMN_REAL, MERGE_PERCENT, .decimals = 2 },
};

/* Rows that add up to the whole stretch. */
struct whole {
	struct table *table;
	double cpu, package;
	const char *basis;
	double left;
};

static void add_state(struct whole *whole, const char *name, double index, struct state_usage usage)
{
	TABLE_ROW(whole->table, NUMBER(whole->cpu), TEXT(name), NUMBER(index), TEXT(whole->basis),
		  TEXT(isnan(whole->cpu) ? "package" : "cpu"), NUMBER(whole->package),
		  NUMBER(round(usage.entries)), NUMBER(round(usage.exits)), NUMBER(usage.seconds),
		  UNKNOWN);
	whole->left -= usage.seconds;
}

static void add_time(struct whole *whole, const char *name, double seconds)
{
	add_state(whole, name, NAN,
		  (struct state_usage){ fmax(fmin(seconds, whole->left), 0), NAN, NAN });
}

static void add_if_any(struct whole *whole, const char *name, double seconds)
{
	if (seconds > SMALLEST_GAP_S)
		add_time(whole, name, seconds);
}

static void add_requested(struct whole whole, const struct catalog *catalog, unsigned int cpu,
			  const struct usage *usage)
{
	char buffer[16];

	if (usage->busy + usage->idle > 0)
		add_time(&whole, "(busy)", usage->busy);
	for (unsigned int i = 0; usage->has_states && i < PP_MAX_IDLE_STATES; i++)
		if (catalog->cpus[cpu].states[i].name || usage->states[i].seconds > 0 ||
		    usage->states[i].exits > 0)
			add_state(&whole, catalog_state_name(catalog, cpu, i, buffer), i,
				  usage->states[i]);
	if (!usage->has_states && usage->busy + usage->idle > 0)
		add_time(&whole, "(idle)", usage->idle);
	add_if_any(&whole, "(offline)", usage->offline);
	add_if_any(&whole, "(unknown)", whole.left);
}

/* "counters" are one CPU's or one package's, and "usage" is that CPU's or NULL. */
static void add_achieved(struct whole whole, const struct stretch *stretch,
			 const struct counter_info *const *counters, size_t count,
			 const struct usage *usage)
{
	bool busy_known = usage && usage->counted > 0;
	double duration = whole.left, read = duration;

	whole.basis = "achieved";
	for (size_t i = 0; i < count; i++)
		read = fmin(read, stretch_counter(stretch, counters[i]).seconds);
	if (read <= 0 || (!count && !busy_known))
		return;
	if (busy_known) {
		read = fmin(read, usage->counted);
		add_time(&whole, "(busy)", usage->unhalted);
	}
	for (size_t i = 0; i < count; i++)
		add_time(&whole, counters[i]->about.name,
			 stretch_counter(stretch, counters[i]).total);
	add_time(&whole, busy_known ? count ? "(shallow)" : "(idle)" : "(other)",
		 whole.left - (duration - read));
	add_if_any(&whole, "(unknown)", whole.left);
}

static unsigned int place_of(const struct counter_info *counter)
{
	return counter->about.role == PP_ROLE_CORE_STATE ? counter->about.cpu
							 : PP_MAX_CPUS + counter->about.package;
}

static int compare_places(const void *left, const void *right)
{
	const struct counter_info *a = *(const struct counter_info *const *)left;
	const struct counter_info *b = *(const struct counter_info *const *)right;

	if (place_of(a) != place_of(b))
		return place_of(a) < place_of(b) ? -1 : 1;
	return strverscmp(a->about.name, b->about.name);
}

/* How many counters from "first" on belong to this place. */
static size_t count_at(const struct counter_info *const *first, unsigned int place)
{
	size_t count = 0;

	while (first[count] && place_of(first[count]) == place)
		count++;
	return count;
}

void build_cstates(struct table *table, const struct report_input *input)
{
	const struct stretch *stretch = input->stretches;
	const struct catalog *catalog = input->catalog;
	AUTO_FREE struct usage *cpus = usage_by_cpu(stretch);
	AUTO_FREE const struct counter_info **achieved =
		xcalloc(HASH_COUNT(catalog->counters) + 1, sizeof(struct counter_info *));
	struct whole whole = { table, .basis = "requested", .left = stretch_seconds(stretch) };
	size_t count = 0, next = 0;

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	table->percent_of = "seconds";
	hash_for_each(counter, catalog->counters)
		if (counter->about.role == PP_ROLE_CORE_STATE ||
		    counter->about.role == PP_ROLE_PACKAGE_STATE)
			achieved[count++] = counter;
	qsort(achieved, count, sizeof(struct counter_info *), compare_places);

	for (unsigned int cpu = 0; cpu < catalog->cpu_end; cpu++, next += count) {
		count = count_at(achieved + next, cpu);
		if (!catalog->cpus[cpu].known)
			continue;
		whole.cpu = cpu;
		whole.package = catalog->cpus[cpu].package;
		add_requested(whole, catalog, cpu, &cpus[cpu]);
		add_achieved(whole, stretch, achieved + next, count, &cpus[cpu]);
	}
	for (whole.cpu = NAN; achieved[next]; next += count) {
		count = count_at(achieved + next, place_of(achieved[next]));
		whole.package = achieved[next]->about.package;
		add_achieved(whole, stretch, achieved + next, count, NULL);
	}
}
