// SPDX-License-Identifier: GPL-2.0-only
/* A suspend to idle in which the platform stayed out of its deepest state. */
#include "advice/rule.h"
#include "report/cells.h"

/* Getting there takes a moment, which would be much of a shorter suspend. */
#define LEAST_SECONDS 1
#define LEAST_DEEPEST_PERCENT 75

static void check_suspend(struct advice *advice, const struct table *table, size_t row)
{
	double seconds = table_number(table, row, "seconds");
	double percent = table_number(table, row, "hardware_percent");
	double watts = table_number(table, row, "battery_w");
	AUTO_FREE char *drain = NULL;

	if (seconds < LEAST_SECONDS || isnan(percent) || percent >= LEAST_DEEPEST_PERCENT)
		return;
	drain = xasprintf(" The battery gave %.2f W.", watts);
	advice_add(
		advice,
		(struct finding){
			90 - percent / 2, xstrdup("A suspend missed the platform's deepest state"),
			xasprintf(
				"The suspend at %.1f s lasted %.1f s, and the hardware was in its "
				"deepest state for %.0f%% of that.%s",
				table_number(table, row, "time_s"), seconds, percent,
				isnan(watts) ? "" : drain),
			xstrdup("A device or the firmware blocked it. Unplug what you can and try "
				"again; debugfs names the blocker in "
				"pmc_core/substate_requirements on Intel, and amd_pmc/smu_fw_info "
				"on "
				"AMD. If /sys/power/mem_sleep offers \"deep\", write that to it."),
			xstrdup("cat /sys/power/mem_sleep") });
}

static void check(struct advice *advice)
{
	struct table table;

	advice_report(advice, "suspend", (struct query){ 0 }, &table);
	for (size_t row = 0; row < table.row_count; row++)
		check_suspend(advice, &table, row);
	table_release(&table);
}

const struct rule shallow_suspend_rule = { "shallow-suspend", NEEDS_DEVICES | NEEDS_SUSPEND_DEPTH,
					   check };
