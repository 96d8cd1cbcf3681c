// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/fold.h"

#define USUAL_SAMPLE 1024

struct stack_change {
	uint64_t time;
	uint64_t stack, timeout_ns;
};

/* One thread's stacks of one use, since the last watermark. */
struct stack_history {
	uint64_t key;
	struct stack_change *changes;
	size_t count;
	struct stack_history *next_changing;
	UT_hash_handle hh;
};

struct local_tid {
	uint64_t key, tid;
	UT_hash_handle hh;
};

void fold_task_numbers(struct fold *fold, const struct pp_record *task)
{
	struct local_tid *known;

	if (!catalog_provides(&fold->catalog, "hotspots") || !task->task.local_tid ||
	    task->task.local_tid == task->task.tid)
		return;
	hash_find(fold->code.local_tids, &task->task.local_tid, known);
	if (!known) {
		known = xcalloc(1, sizeof(*known));
		known->key = task->task.local_tid;
		hash_add(fold->code.local_tids, known);
	}
	known->tid = task->task.tid;
}

static struct tally_key key_of_sample(struct fold *fold, const struct pp_record *record)
{
	uint32_t stack = record->code_sample.stack;
	struct local_tid *known;

	if (fold->code.by_site)
		return tally_key(TALLY_CODE, 0, code_stand_in(&fold->catalog.code, stack), NULL);
	hash_find(fold->code.local_tids, &record->code_sample.local_tid, known);
	return tally_key(TALLY_CODE, record->cpu, stack,
			 tasks_thread_at(&fold->catalog.tasks,
					 known ? known->tid : record->code_sample.local_tid,
					 record->time));
}

void fold_code_sample(struct fold *fold, const struct pp_record *record)
{
	struct sums *sums;

	if (fold->options.machine_wide || fold->options.without_code)
		return;
	sums = slices_at(&fold->slices, record->time, key_of_sample(fold, record));
	if (!sums)
		return;
	sums->count++;
	sums->value += (double)(record->code_sample.weight ?: USUAL_SAMPLE) / USUAL_SAMPLE;
}

static struct stack_history *history_of(const struct fold *fold, uint64_t tid,
					enum pp_stack_use use)
{
	uint64_t key = tid * PP_STACK_USES + use;
	struct stack_history *history;

	hash_find(fold->code.histories, &key, history);
	return history;
}

static void add_change(struct code_progress *progress, struct stack_history *history,
		       struct stack_change change)
{
	if (history->count == 1) {
		history->next_changing = progress->changing;
		progress->changing = history;
	}
	if (history->count)
		change.time = MAX(change.time, history->changes[history->count - 1].time);
	*APPEND(history->changes, history->count) = change;
}

void fold_stack_use(struct fold *fold, const struct pp_record *record)
{
	/* That every thread's stacks were lost is kept once, as the history of thread 0. */
	enum pp_stack_use use = record->stack_use.tid ? record->stack_use.use % PP_STACK_USES : 0;
	struct stack_history *history;

	if (fold->options.without_code)
		return;
	history = history_of(fold, record->stack_use.tid, use);
	if (!history) {
		history = xcalloc(1, sizeof(*history));
		history->key = record->stack_use.tid * PP_STACK_USES + use;
		hash_add(fold->code.histories, history);
	}
	add_change(&fold->code, history,
		   (struct stack_change){ record->time, record->stack_use.stack,
					  record->stack_use.timeout_ns });
}

static const struct stack_change *change_at(const struct stack_history *history, uint64_t time)
{
	return history ? last_at_most(history->changes, history->count, sizeof(*history->changes),
				      time)
		       : NULL;
}

static struct stack_change stack_at(const struct fold *fold, const struct pp_record *sleep,
				    enum pp_stack_use use)
{
	const struct stack_change *change =
		change_at(history_of(fold, sleep->sleep.tid, use), sleep->time);
	const struct stack_change *loss = change_at(history_of(fold, 0, 0), sleep->time);

	return change && !(loss && loss->time > change->time) ? *change
							      : (struct stack_change){ 0 };
}

/* Where only the app's stacks are taken, the last one may be of an earlier wake-up. */
static bool has_waker_stack(struct fold *fold, const struct pp_record *sleep)
{
	return sleep->sleep.origin == PP_ORIGIN_TASK &&
	       (!fold->code.only_apps_stacks ||
		thread_in_app(tasks_thread_at(&fold->catalog.tasks, sleep->sleep.origin_id,
					      sleep->time)));
}

static struct wake_code code_behind(struct fold *fold, const struct pp_record *sleep)
{
	struct stack_change own = { 0 };

	if (sleep->sleep.origin == PP_ORIGIN_TIMER &&
	    cause_is_armed(&fold->catalog, sleep->sleep.origin_id))
		own = stack_at(fold, sleep, PP_STACK_ARMED);
	if (!own.stack)
		own = stack_at(fold, sleep, PP_STACK_SLEPT);
	return (struct wake_code){ own.timeout_ns, own.stack,
				   has_waker_stack(fold, sleep)
					   ? stack_at(fold, sleep, PP_STACK_WOKEN_BY).stack
					   : 0 };
}

static void count_wakeup(struct fold *fold, const struct pp_record *sleep, struct wake_code code)
{
	const struct fold_options *options = &fold->options;
	struct tasks *tasks = &fold->catalog.tasks;
	bool is_told = (options->observer && options->observer->sleep) ||
		       !(options->machine_wide || options->without_tasks);
	const struct cause *cause =
		is_told ? cause_intern(&fold->causes, tasks, sleep, code) : NULL;
	bool in_app = thread_in_app(cause ? cause->key.thread : cause_woken_thread(tasks, sleep));
	struct tally_key key = fold_key(fold, TALLY_WAKEUP, sleep->cpu, in_app, cause);

	fold_tell_sleep(fold, sleep, fold_count(fold, sleep->time, key) ? cause : NULL);
}

void fold_wakeup(struct fold *fold, const struct pp_record *sleep)
{
	if (fold->code.has_wake_stacks && sleep->sleep.tid)
		*APPEND(fold->code.waiting, fold->code.waiting_count) = *sleep;
	else
		count_wakeup(fold, sleep, (struct wake_code){ 0 });
}

/* Keeps the change that holds at "time", and those after it. */
static void forget_before(struct stack_history *history, uint64_t time)
{
	const struct stack_change *first = change_at(history, time);

	if (!first)
		return;
	history->count -= first - history->changes;
	memmove(history->changes, first, history->count * sizeof(*first));
}

static void forget_changes(struct code_progress *progress, uint64_t time)
{
	for (struct stack_history **link = &progress->changing, *history; (history = *link);) {
		forget_before(history, time);
		if (history->count > 1)
			link = &history->next_changing;
		else
			*link = history->next_changing;
	}
}

void fold_settle_wakeups(struct fold *fold, uint64_t watermark)
{
	struct code_progress *progress = &fold->code;
	size_t left = 0;

	for (size_t i = 0; i < progress->waiting_count; i++) {
		const struct pp_record *sleep = &progress->waiting[i];

		if (sleep->time <= watermark)
			count_wakeup(fold, sleep, code_behind(fold, sleep));
		else
			progress->waiting[left++] = *sleep;
	}
	progress->waiting_count = left;
	/* A sleep that ended just before a flush may come with the next one. */
	forget_changes(progress, watermark - MIN(watermark, NS_PER_S));
}

static void free_history(struct stack_history *history)
{
	free(history->changes);
	free(history);
}

void code_progress_release(struct code_progress *progress)
{
	hash_release(progress->histories, free_history);
	hash_release(progress->local_tids, free);
	free(progress->waiting);
}
