/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of the fold that knows of code: samples, and the stack behind each wake-up. */
#ifndef ANALYSIS_FOLD_CODE_H
#define ANALYSIS_FOLD_CODE_H

#include "sdk/hash.h"

#include <powerprof/record.h>

struct fold;

struct code_progress {
	bool has_wake_stacks, only_apps_stacks, by_site;
	struct stack_history *histories;
	struct stack_history *changing; /* those with more than one stack */
	/* Stacks come by another way than sleeps, so a wake-up waits for the next watermark. */
	struct pp_record *waiting;
	size_t waiting_count;
	struct local_tid *local_tids; /* only those that are not the kernel's own numbers */
};

void fold_task_numbers(struct fold *fold, const struct pp_record *task);
void fold_code_sample(struct fold *fold, const struct pp_record *record);
void fold_stack_use(struct fold *fold, const struct pp_record *record);
/* Counts a sleep's wake-up: now, or once its stack is known. */
void fold_wakeup(struct fold *fold, const struct pp_record *sleep);
void fold_settle_wakeups(struct fold *fold, uint64_t watermark);
void code_progress_release(struct code_progress *progress);

#endif
