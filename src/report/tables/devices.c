// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/platform_tallies.h"
#include "report/reports.h"

/* The kernel counts in milliseconds, and reading every device takes a few more. */
#define SMALLEST_GAP_S 0.05

static const struct column columns[] = {
	{ .name = "name", COLUMN_TEXT, .flags = COLUMN_SCOPE },
	{ .name = "subsystem", COLUMN_TEXT, .flags = COLUMN_SCOPE },
	{ .name = "driver", COLUMN_TEXT, .flags = COLUMN_SCOPE },
	{ .name = "control", COLUMN_TEXT, .flags = COLUMN_SCOPE },
	{ .name = "state", COLUMN_TEXT },
	{ .name = "seconds", COLUMN_SECONDS, MERGE_SUM },
	{ .name = "percent", COLUMN_REAL, MERGE_PERCENT, .decimals = 1 },
	{ .name = "count", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "count_basis", COLUMN_TEXT, MERGE_SAME },
};

static void add_row(struct table *table, const struct device *device, const char *state,
		    double seconds, double count)
{
	TABLE_ROW(table, TEXT(device->name), TEXT(device->parent), TEXT(device->driver),
		  TEXT(device->control), TEXT(state), NUMBER(seconds), UNKNOWN,
		  NUMBER(round(count)), TEXT(isnan(count) ? NULL : "at least"));
}

/* Rows that add up to the stretch. */
static void add_device(struct table *table, const struct stretch *stretch,
		       const struct device *device)
{
	static const char *const states[] = { "active", "suspended" };
	double duration = stretch_seconds(stretch), seconds[2], sum = 0, scale = 1;

	for (int i = 0; i < 2; i++)
		sum += seconds[i] =
			tally_get(stretch->tally, device_key(device, DEVICE_SECONDS + i)).value;
	if (sum <= 0)
		return;
	if (sum > duration - SMALLEST_GAP_S)
		scale = duration / sum;
	for (int i = 0; i < 2; i++)
		add_row(table, device, states[i], seconds[i] * scale,
			tally_get(stretch->tally, device_key(device, DEVICE_ENTRIES + i)).value);
	if (sum <= duration - SMALLEST_GAP_S)
		add_row(table, device, "(unknown)", duration - sum, NAN);
}

void build_devices(struct table *table, const struct report_input *input)
{
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	table->percent_of = "seconds";
	hash_for_each(device, input->catalog->devices.devices)
		add_device(table, input->stretches, device);
}
