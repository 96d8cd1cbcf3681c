// SPDX-License-Identifier: GPL-2.0-only
/* Accounts for each CPU's time exactly once, however sleeps, runs and checkpoints overlap. */
#include "analysis/attribution.h"
#include "analysis/fold.h"
#include "analysis/platform_tallies.h"

static void add_time(struct fold *fold, const struct pp_record *record, uint64_t from, uint64_t to,
		     struct tally_key key)
{
	struct fold_observer *observer = fold->options.observer;

	for_each_piece(piece, &fold->slices, from, to)
	{
		fold_add(fold, piece.tally, key, 0, piece.to - piece.from);
		if (observer && observer->time)
			observer->time(observer, key.kind, record, piece);
	}
}

/* Gives the CPU's time up to "to" that has not been given yet. */
static void advance(struct fold *fold, const struct pp_record *record, uint64_t to,
		    struct tally_key key)
{
	struct cpu_progress *cpu = &fold->cpus[record->cpu];

	add_time(fold, record, cpu->until, to, key);
	cpu->until = MAX(cpu->until, to);
}

static void fold_sleep(struct fold *fold, struct cpu_progress *cpu, const struct pp_record *record)
{
	unsigned int state = MIN(record->sleep.state, PP_MAX_IDLE_STATES - 1);
	struct tally_key idle = fold_key(fold, TALLY_IDLE, record->cpu, state, NULL);
	struct sums *ended = NULL;

	/* Between two sleeps, a CPU is busy: in a task, in an interrupt or deciding how to sleep.
	 */
	advance(fold, record, record->start, fold_key(fold, TALLY_BUSY, record->cpu, 0, NULL));
	advance(fold, record, record->time, idle);
	if (record->start > cpu->counted_sleep) {
		cpu->counted_sleep = record->start;
		fold_count(fold, record->start, idle);
	}
	if (!(record->sleep.flags & PP_SPAN_OPEN))
		ended = slices_at(&fold->slices, record->time, idle);
	if (ended)
		ended->value++;
	if (ended && !catalog_state_polls(&fold->catalog, record->cpu, state))
		fold_wakeup(fold, record);
	else
		fold_tell_sleep(fold, record, NULL);
}

static void fold_run(struct fold *fold, struct cpu_progress *cpu, const struct pp_record *record)
{
	struct thread *thread =
		tasks_thread_at(&fold->catalog.tasks, record->run.tid, record->start);
	struct tally_key key =
		fold_key(fold, TALLY_RUN, record->cpu, thread_in_app(thread), thread);
	uint64_t from = MAX(record->start, cpu->run_until);

	advance(fold, record, record->time, fold_key(fold, TALLY_BUSY, record->cpu, 0, NULL));
	if (!thread)
		return;
	add_time(fold, record, from, record->time, key);
	if (fold->attribution)
		attribution_run(fold->attribution, record->cpu, thread, from, record->time);
	cpu->run_until = MAX(cpu->run_until, record->time);
	if ((record->run.flags & PP_SPAN_WOKEN) && record->start > cpu->counted_run) {
		cpu->counted_run = record->start;
		fold_count(fold, record->start, key);
	}
	if (record->run.flags & PP_SPAN_EXITED)
		thread->exited = true;
}

static void fold_wake(struct fold *fold, const struct pp_record *record)
{
	struct thread *thread =
		tasks_thread_at(&fold->catalog.tasks, record->wake.tid, record->time);

	if (thread)
		fold_count(fold, record->time,
			   fold_key(fold, TALLY_RUN, record->cpu, thread_in_app(thread), thread));
}

static void fold_gap(struct fold *fold, struct cpu_progress *cpu, const struct pp_record *record)
{
	const struct thread *last =
		tasks_thread_at(&fold->catalog.tasks, record->cpu_gap.tid, record->start);
	/* A CPU is taken down by its stopper thread. After any other, it was awake all along. */
	bool offline = record->cpu_gap.offline ||
		       (thread_in_kernel(last) && starts_with(last->name, "migration/"));

	if (last)
		advance(fold, record, record->start,
			fold_key(fold, TALLY_BUSY, record->cpu, 0, NULL));
	if (offline || last)
		advance(fold, record, record->time,
			fold_key(fold, offline ? TALLY_OFFLINE : TALLY_BUSY, record->cpu, 0, NULL));
	else if (fold->attribution)
		attribution_doubt(fold->attribution, MAX(cpu->until, record->start), record->time);
	cpu->until = MAX(cpu->until, record->time);
}

static void fold_frequency(struct fold *fold, const struct pp_record *record)
{
	uint32_t khz = (uint32_t)record->frequency.khz;

	slices_spread(&fold->slices, record->start, record->time,
		      fold_key(fold, TALLY_REQUESTED, record->cpu,
			       fold->options.machine_wide ? 0 : khz, NULL),
		      khz * to_seconds(record->time - record->start), true);
	if (fold->attribution)
		attribution_frequency(fold->attribution, record->cpu, record->start, record->time,
				      khz, false);
}

static void fold_achieved(struct fold *fold, const struct pp_record *record)
{
	unsigned int state = MIN(record->achieved.state, PP_MAX_IDLE_STATES - 1);
	bool deepest = true;

	for (int depth = PP_DEEP_STATES; depth-- && !fold->options.machine_wide;) {
		struct tally_key key = achieved_key(record->cpu, state, depth);

		if (!record->achieved.ns[depth])
			continue;
		slices_spread(&fold->slices, record->start, record->time, key,
			      to_seconds(record->achieved.ns[depth]), false);
		if (deepest)
			fold_count(fold, record->time, key);
		deepest = false;
	}
}

void fold_detail(struct fold *fold, const struct pp_record *record)
{
	struct cpu_progress *cpu = fold_cpu(fold, record->cpu);
	bool is_span = record->kind == PP_RECORD_SLEEP || record->kind == PP_RECORD_RUN;

	if (is_span || record->kind == PP_RECORD_CPU_GAP) {
		struct cpu_info *info = catalog_cpu(&fold->catalog, record->cpu, is_span);

		fold->catalog.traced_count += !info->traced;
		info->traced = true;
		if (cpu->adrift)
			cpu->until = MAX(cpu->until, record->start);
		cpu->adrift = false;
	}
	switch (record->kind) {
	case PP_RECORD_SLEEP:
		fold_sleep(fold, cpu, record);
		break;
	case PP_RECORD_RUN:
		fold_run(fold, cpu, record);
		break;
	case PP_RECORD_WAKE:
		fold_wake(fold, record);
		break;
	case PP_RECORD_CPU_GAP:
		fold_gap(fold, cpu, record);
		break;
	case PP_RECORD_CODE_SAMPLE:
		fold_code_sample(fold, record);
		break;
	case PP_RECORD_FREQUENCY:
		fold_frequency(fold, record);
		break;
	case PP_RECORD_ACHIEVED:
		fold_achieved(fold, record);
		break;
	default:
		break;
	}
}
