// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/figures.h"
#include "report/reports.h"

static const struct column columns[] = {
	{ .name = "metric", COLUMN_TEXT },
	{ .name = "value", COLUMN_MIXED, MERGE_SAME },
};

void build_summary(struct table *table, const struct report_input *input)
{
	uint64_t start = input->catalog->schedule.origin, offset = input->catalog->realtime_offset;
	struct figures figures;

	figures_compute(&figures, input->stretches);
	table_add_columns(table, columns, ARRAY_SIZE(columns));

#define METRIC(name) TABLE_ROW(table, TEXT(#name), NUMBER(figures.name))
	METRIC(duration_s);
	METRIC(elapsed_s);
	METRIC(suspended_s);
	METRIC(energy_j);
	METRIC(average_w);
	METRIC(energy_gap_s);
	METRIC(wakeups);
	METRIC(wakeups_per_s);
	METRIC(app_wakeups);
	METRIC(app_wakeups_per_s);
	METRIC(app_thread_wakeups);
	METRIC(app_cpu_s);
	TABLE_ROW(table, TEXT("app_energy_j"), NUMBER(figures.app_energy_j.value));
	TABLE_ROW(table, TEXT("app_energy_low_j"), NUMBER(figures.app_energy_j.low));
	TABLE_ROW(table, TEXT("app_energy_high_j"), NUMBER(figures.app_energy_j.high));
	METRIC(busy_percent);
	METRIC(busy_mhz);
	METRIC(average_mhz);
	METRIC(requested_mhz);
	METRIC(lost_records);
	METRIC(self_cpu_s);
	METRIC(self_wakeups);
	METRIC(app_exit);
	METRIC(complete);
#undef METRIC
	TABLE_ROW(table, TEXT("start_epoch_s"),
		  NUMBER(start && offset ? to_seconds(start + offset) : NAN));
	TABLE_ROW(table, TEXT("start_monotonic_s"), NUMBER(start ? to_seconds(start) : NAN));
}
