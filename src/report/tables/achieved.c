// SPDX-License-Identifier: GPL-2.0-only
/* For each state that the kernel asked for, the states that the hardware gave. */
#include "analysis/platform_tallies.h"
#include "report/reports.h"

static const struct column columns[] = {
	{ .name = "cpu", COLUMN_INTEGER, .flags = COLUMN_SCOPE },
	{ .name = "requested", COLUMN_TEXT, .flags = COLUMN_SCOPE },
	{ .name = "achieved", COLUMN_TEXT },
	{ .name = "sleeps", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "seconds", COLUMN_SECONDS, MERGE_SUM },
	{ .name = "percent", COLUMN_REAL, MERGE_PERCENT, .decimals = 2 },
};

static const char *const depth_names[] = { PP_DEEP_STATE_NAMES };

/* A bit for each deep state that the driver read on every wake-up. */
static unsigned int depths_read(const struct catalog *catalog)
{
	unsigned int depths = 0;

	hash_for_each(counter, catalog->counters) {
		if (counter->about.role != PP_ROLE_CORE_STATE || !streq(counter->source, "apwr"))
			continue;
		for (int depth = 0; depth < PP_DEEP_STATES; depth++)
			depths |= streq(counter->about.name, depth_names[depth]) << depth;
	}
	return depths;
}

/* Rows that add up to the CPU's sleeps in the requested state. */
static void add_rows(struct table *table, const struct stretch *stretch, unsigned int cpu,
		     unsigned int state, unsigned int depths)
{
	struct sums asked = tally_get(stretch->tally, tally_key(TALLY_IDLE, cpu, state, NULL));
	double sleeps = asked.value, seconds = to_seconds(asked.ns);
	char buffer[16];
	const char *requested = catalog_state_name(stretch->catalog, cpu, state, buffer);

	if (!asked.ns)
		return;
	for (int depth = PP_DEEP_STATES; depth--;) {
		struct sums got = tally_get(stretch->tally, achieved_key(cpu, state, depth));

		if (!(depths >> depth & 1))
			continue;
		got.value = fmin(got.value, seconds);
		TABLE_ROW(table, NUMBER(cpu), TEXT(requested), TEXT(depth_names[depth]),
			  NUMBER(got.count), NUMBER(got.value), UNKNOWN);
		sleeps -= (double)got.count;
		seconds -= got.value;
	}
	TABLE_ROW(table, NUMBER(cpu), TEXT(requested), TEXT("(shallow)"), NUMBER(fmax(sleeps, 0)),
		  NUMBER(seconds), UNKNOWN);
}

void build_achieved(struct table *table, const struct report_input *input)
{
	unsigned int depths = depths_read(input->catalog);

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	table->percent_of = "seconds";
	for (unsigned int cpu = 0; depths && cpu < input->catalog->cpu_end; cpu++)
		for (unsigned int state = 0; state < PP_MAX_IDLE_STATES; state++)
			add_rows(table, input->stretches, cpu, state, depths);
}
