// SPDX-License-Identifier: GPL-2.0-only
#include "report/reports.h"
#include "sdk/supplies.h"

static const struct column columns[] = {
	{ .name = "time_s", COLUMN_SECONDS },
	{ .name = "name", COLUMN_TEXT },
	{ .name = "count", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "seconds", COLUMN_SECONDS, MERGE_SUM },
	{ .name = "enter_s", COLUMN_SECONDS, MERGE_SUM },
	{ .name = "resume_s", COLUMN_SECONDS, MERGE_SUM },
	{ .name = "wake_source", COLUMN_TEXT },
	{ .name = "wake_basis", COLUMN_TEXT, MERGE_SAME },
	{ .name = "wake_irq", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	{ .name = "signalled", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "hardware_s", COLUMN_SECONDS, MERGE_SUM },
	{ .name = "hardware_percent", COLUMN_REAL, MERGE_MEAN, .decimals = 1 },
	{ .name = "battery_j", COLUMN_REAL, MERGE_SUM, .decimals = 1 },
	{ .name = "battery_w", COLUMN_REAL, MERGE_MEAN, .decimals = 3 },
	{ .name = "battery_percent", COLUMN_REAL, MERGE_SUM, .decimals = 2 },
};

static double optional(uint64_t stored)
{
	return stored ? (double)(stored - 1) : NAN;
}

static void add_cycle(struct table *table, const struct catalog *catalog,
		      const struct pp_record *record)
{
	const __typeof__(record->suspend_cycle) *cycle = &record->suspend_cycle;
	double seconds = to_seconds(cycle->length_ns), drain = optional(cycle->battery_uwh);
	double hardware = optional(cycle->hardware_ns) / NS_PER_S;
	double joules = drain * JOULES_PER_MICROWATT_HOUR;
	uint64_t origin = catalog->schedule.origin;

	TABLE_ROW(table, NUMBER(to_seconds(MAX(record->start, origin) - origin)),
		  TEXT(record->name ?: "suspend"), NUMBER(cycle->count), NUMBER(seconds),
		  NUMBER(optional(cycle->enter_ns) / NS_PER_S),
		  NUMBER(optional(cycle->resume_ns) / NS_PER_S),
		  TEXT(record->subject ?: record->reason),
		  TEXT(record->subject	? "reported"
		       : record->reason ? "inferred"
					: NULL),
		  NUMBER(optional(cycle->irq)), TEXT(record->reason), NUMBER(hardware),
		  NUMBER(100 * ratio(hardware, seconds)), NUMBER(joules),
		  NUMBER(ratio(joules, seconds)),
		  NUMBER(100 * ratio(drain, (double)cycle->battery_full_uwh)));
}

/* One is noticed only afterwards, which for the last may be just past the end of measuring. */
static bool is_within(const struct stretch *stretch, const struct pp_record *record)
{
	const struct schedule *schedule = &stretch->catalog->schedule;
	uint64_t time = MIN(record->start, schedule->horizon - 1);

	return time >= stretch->from && time < stretch->to &&
	       schedule_measured_ns(schedule, time, time + 1);
}

void build_suspend(struct table *table, const struct report_input *input)
{
	const struct catalog *catalog = input->catalog;
	/* Every collection notices the length of a suspend. The plugin knows the rest. */
	uint32_t kind =
		catalog_provides(catalog, "suspend") ? PP_RECORD_SUSPEND_CYCLE : PP_RECORD_SUSPEND;

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	table->weight = "seconds";
	for (size_t i = 0; i < catalog->devices.suspend_count; i++) {
		struct pp_record record = catalog->devices.suspends[i];

		if (record.kind != kind || !is_within(input->stretches, &record))
			continue;
		if (kind == PP_RECORD_SUSPEND)
			record = (struct pp_record){ .start = record.start,
						     .suspend_cycle = {
							     .length_ns = record.suspend.length_ns,
							     .count = 1 } };
		add_cycle(table, catalog, &record);
	}
}
