// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/platform_tallies.h"
#include "report/reports.h"

static const struct column columns[] = {
	{ .name = "name", COLUMN_TEXT },
	{ .name = "device", COLUMN_TEXT },
	{ .name = "driver", COLUMN_TEXT },
	{ .name = "seconds", COLUMN_SECONDS, MERGE_SUM },
	{ .name = "held_percent", COLUMN_REAL, MERGE_SUM, .decimals = 1 },
	{ .name = "count", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "events", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "wakeups", COLUMN_INTEGER, MERGE_SUM },
};

static double figure_of(const struct stretch *stretch, const struct device *lock,
			enum device_figure figure)
{
	return tally_get(stretch->tally, device_key(lock, figure)).value;
}

void build_wakelocks(struct table *table, const struct report_input *input)
{
	const struct stretch *stretch = input->stretches;
	double duration = stretch_seconds(stretch);

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	table->order = "seconds";
	if (duration <= 0)
		return;
	hash_for_each(lock, input->catalog->devices.wakelocks) {
		double held = fmin(figure_of(stretch, lock, WAKELOCK_SECONDS), duration);

		TABLE_ROW(table, TEXT(lock->name), TEXT(lock->parent), TEXT(lock->driver),
			  NUMBER(held), NUMBER(100 * held / duration),
			  NUMBER(round(figure_of(stretch, lock, WAKELOCK_COUNT))),
			  NUMBER(round(figure_of(stretch, lock, WAKELOCK_EVENTS))),
			  NUMBER(round(figure_of(stretch, lock, WAKELOCK_WAKEUPS))));
	}
}
