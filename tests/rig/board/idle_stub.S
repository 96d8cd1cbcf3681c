/* SPDX-License-Identifier: GPL-2.0-only */
#include <linux/linkage.h>
#include <asm/processor-flags.h>
#include <asm/unwind_hints.h>

/* An interrupt handler that only returns, with interrupts off. See halt_like_mwait(). */
SYM_CODE_START(simboard_wake_stub)
	UNWIND_HINT_IRET_REGS
	andq $~X86_EFLAGS_IF, 16(%rsp) /* the saved flags lie above RIP and CS */
	iretq
SYM_CODE_END(simboard_wake_stub)
