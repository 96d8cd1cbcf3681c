// SPDX-License-Identifier: GPL-2.0-only
/*
 * A simulated board for throwaway guests: idle states, frequencies and energy registers that
 * follow a known power model. It cannot be unloaded.
 */
#include <linux/module.h>

#include "board.h"

static int __init simboard_init(void)
{
	static int (*const steps[])(void) = {
		model_init, tasks_init, idle_init,	 freq_init,	      rapl_init,
		msr_init,   pmu_init,	answer_key_init, apwr_diversion_init,
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(steps); i++) {
		int err = steps[i]();

		/* Half a board is of no use, and the earlier steps' hooks point into this module.
		 */
		if (err)
			panic("simboard: %ps failed with %d", steps[i], err);
	}
	return 0;
}
module_init(simboard_init);

MODULE_DESCRIPTION("Simulated board for powerprof's tests");
MODULE_LICENSE("GPL");
