// SPDX-License-Identifier: GPL-2.0-only
/* A suspend that began, and was called off before the machine slept. */
#include "advice/rule.h"
#include "report/cells.h"

static void check(struct advice *advice)
{
	struct table table;

	advice_report(advice, "suspend",
		      (struct query){ .filters = (char *[]){ "name=aborted" }, .filter_count = 1 },
		      &table);
	for (size_t row = 0; row < table.row_count; row++) {
		const char *source = table_text(&table, row, "wake_source");

		advice_add(advice,
			   (struct finding){
				   65, xstrdup("A suspend was aborted"),
				   xasprintf("The one that began at %.1f s never slept.%s%s%s",
					     table_number(&table, row, "time_s"),
					     source ? " Meanwhile, there was an event from " : "",
					     source ?: "", source ? "." : ""),
				   xstrdup("/sys/power/suspend_stats names the step and the device "
					   "that "
					   "failed. Unbind that device's driver, or write "
					   "\"disabled\" to "
					   "the power/wakeup of one that signals too early."),
				   xstrdup("grep . /sys/power/suspend_stats/last_failed_*") });
	}
	table_release(&table);
}

const struct rule aborted_suspend_rule = { "aborted-suspend", NEEDS_DEVICES, check };
