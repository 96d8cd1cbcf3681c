// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/usage.h"
#include "report/reports.h"

static const struct column columns[] = {
	{ .name = "cpu", COLUMN_INTEGER },
	{ .name = "package", COLUMN_INTEGER },
	{ .name = "cluster", COLUMN_INTEGER },
	{ .name = "core", COLUMN_INTEGER },
	{ .name = "busy_s", COLUMN_SECONDS, MERGE_SUM },
	{ .name = "idle_s", COLUMN_SECONDS, MERGE_SUM },
	{ .name = "wakeups", COLUMN_INTEGER, MERGE_SUM },
	{ .name = "busy_percent", COLUMN_REAL, MERGE_MEAN, .decimals = 2, .weight = "seen_s" },
	{ .name = "requested_mhz", COLUMN_REAL, MERGE_MEAN, .weight = "requested_s" },
	{ .name = "busy_mhz", COLUMN_REAL, MERGE_MEAN, .weight = "unhalted_s" },
	{ .name = "average_mhz", COLUMN_REAL, MERGE_MEAN, .weight = "counted_s" },
	WEIGHT_COLUMN("seen_s"),
	WEIGHT_COLUMN("requested_s"),
	WEIGHT_COLUMN("unhalted_s"),
	WEIGHT_COLUMN("counted_s"),
};

static union cell id_cell(int id)
{
	return id < 0 ? UNKNOWN : NUMBER(id);
}

void build_cpus(struct table *table, const struct report_input *input)
{
	AUTO_FREE struct usage *cpus = usage_by_cpu(input->stretches);

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	for (unsigned int cpu = 0; cpu < input->catalog->cpu_end; cpu++) {
		const struct cpu_info *info = &input->catalog->cpus[cpu];
		const struct usage *usage = &cpus[cpu];
		bool seen = usage->busy + usage->idle > 0;

		if (info->known)
			TABLE_ROW(table, NUMBER(cpu), NUMBER(info->package), id_cell(info->cluster),
				  id_cell(info->core), NUMBER(seen ? usage->busy : NAN),
				  NUMBER(seen ? usage->idle : NAN), NUMBER(usage->wakeups),
				  NUMBER(usage_busy_percent(usage)),
				  NUMBER(usage_requested_mhz(usage)), NUMBER(usage_busy_mhz(usage)),
				  NUMBER(usage_average_mhz(usage)),
				  NUMBER(usage->busy + usage->idle), NUMBER(usage->requested),
				  NUMBER(usage->unhalted), NUMBER(usage->counted));
	}
}
