// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/history.h"

#include "analysis/attribution.h"

#include <errno.h>
#include <sched.h>

/* However crowded they are, these newest segments stay: late records still need their threads. */
#define FEWEST_SEGMENTS 7
/* Every meter that works is read within 30 s. */
#define METER_PATIENCE (40 * NS_PER_S)

struct period history_period(const struct fold *fold)
{
	const struct slices *slices = &fold->slices;
	uint64_t origin = fold->catalog.schedule.origin;
	uint64_t begin = slices_begin(slices), end = slices_end(slices);

	if (fold->watermark < end && !fold->catalog.ended)
		end = fold->watermark - (MAX(fold->watermark, origin) - origin) % slices->step;
	return (struct period){ begin, MAX(begin, end) };
}

bool history_is_boundary(const struct fold *fold, uint64_t time)
{
	const struct schedule *schedule = &fold->catalog.schedule;

	for (size_t i = 0; i < schedule->phase_count; i++)
		if (schedule->phases[i].from == time)
			return true;
	return time >= slices_end(&fold->slices) ||
	       (time - schedule->origin) % fold->slices.step == 0;
}

size_t history_entries(const struct fold *fold)
{
	size_t entries = 0;

	for (size_t i = 0; i < fold->slices.segment_count; i++)
		entries += tally_count(&fold->slices.segments[i].tally);
	return entries;
}

uint64_t history_take_changes(struct fold *fold)
{
	uint64_t from = fold->slices.changed_from;

	fold->slices.changed_from = FOREVER;
	fold->slices.recent = (struct piece){ 0 };
	return from;
}

void history_coarsen(struct fold *fold, unsigned int factor)
{
	struct slices *slices = &fold->slices;
	size_t count = 0;

	slices->step *= factor;
	for (size_t i = 0; i < slices->segment_count; i++) {
		struct segment segment = slices->segments[i];

		segment.from = slices_segment_bounds(slices, segment.from).from;
		if (count && slices->segments[count - 1].from == segment.from) {
			tally_add(&slices->segments[count - 1].tally, &segment.tally);
			tally_release(&segment.tally);
		} else {
			slices->segments[count++] = segment;
		}
	}
	slices->segment_count = count;
	slices->changed_from = 0;
	slices->recent = (struct piece){ 0 };
}

void history_trim(struct fold *fold, uint64_t longest_ns, size_t most_entries)
{
	struct slices *slices = &fold->slices;
	size_t entries = history_entries(fold), dropped = 0;

	if (fold->attribution && fold->watermark > METER_PATIENCE)
		attribution_forget(fold->attribution, fold->watermark - METER_PATIENCE,
				   fold->watermark);
	for (; dropped + FEWEST_SEGMENTS < slices->segment_count; dropped++) {
		struct segment *oldest = &slices->segments[dropped];

		if (entries <= most_entries && oldest->from + longest_ns >= fold->watermark)
			break;
		entries -= tally_count(&oldest->tally);
		tally_release(&oldest->tally);
	}
	if (!dropped)
		return;
	slices->segment_count -= dropped;
	memmove(slices->segments, slices->segments + dropped,
		slices->segment_count * sizeof(*slices->segments));
	slices->range_from = slices->segments->from - fold->catalog.schedule.origin;
	slices->recent = (struct piece){ 0 };
}

/* The kernel is asked, as a thread's last run goes unseen in a pause. */
bool thread_has_ended_here(const struct thread *thread)
{
	if (!thread->local_tid)
		return thread->exited || !thread->process;
	return sched_getscheduler((pid_t)thread->local_tid) < 0 && errno == ESRCH;
}

struct sweep {
	struct tally used; /* a set of subjects */
	bool (*has_ended)(const struct thread *thread);
};

static void use(struct sweep *sweep, const void *subject)
{
	tally_at(&sweep->used, tally_key(TALLY_RUN, 0, 0, subject))->count = 1;
}

static bool is_used(const struct sweep *sweep, const void *subject)
{
	return tally_get(&sweep->used, tally_key(TALLY_RUN, 0, 0, subject)).count;
}

static void use_subjects(struct sweep *sweep, const struct tally *tally)
{
	hash_for_each(entry, tally->entries)
		if (entry->key.subject)
			use(sweep, entry->key.subject);
}

static void sweep_causes(struct sweep *sweep, struct cause **causes)
{
	struct cause *cause, *next;

	HASH_ITER(hh, *causes, cause, next) {
		if (is_used(sweep, cause)) {
			use(sweep, cause->key.thread);
			use(sweep, cause->key.waker);
		} else if (*causes) {
			HASH_DEL(*causes, cause);
			free(cause);
		}
	}
}

static bool thread_is_needed(const struct thread *thread, bool is_latest, void *context)
{
	const struct sweep *sweep = context;

	return is_used(sweep, thread) || (is_latest && !sweep->has_ended(thread));
}

void history_sweep(struct fold *fold, const struct excerpt *shown,
		   bool (*has_ended)(const struct thread *thread))
{
	struct sweep sweep = { .has_ended = has_ended };
	uint64_t oldest = slices_begin(&fold->slices);
	struct tally fitted = { 0 };

	for (size_t i = 0; i < fold->slices.segment_count; i++)
		use_subjects(&sweep, &fold->slices.segments[i].tally);
	for (size_t i = 0; i < shown->count; i++) {
		use_subjects(&sweep, &shown->sums[i]);
		oldest = MIN(oldest, shown->stretches[i].from);
	}
	if (fold->attribution)
		attribution_list_threads(fold->attribution, &fitted);
	use_subjects(&sweep, &fitted);

	sweep_causes(&sweep, &fold->causes);
	tasks_forget(&fold->catalog.tasks, thread_is_needed, &sweep);
	schedule_forget(&fold->catalog.schedule, oldest);
	tally_release(&fitted);
	tally_release(&sweep.used);
}

/* The same cuts as a fold of that slicing would make. */
static struct slices cuts_of(const struct fold *fold, struct period period, enum slicing slicing)
{
	const struct schedule *schedule = &fold->catalog.schedule;

	return (struct slices){ .schedule = schedule,
				.slicing = slicing,
				.range_from = period.from - schedule->origin,
				.range_to = period.to - schedule->origin,
				.step = fold->slices.step };
}

void excerpt_make(struct excerpt *excerpt, const struct fold *fold, struct period period,
		  enum slicing slicing)
{
	const struct slices *slices = &fold->slices;
	uint64_t origin = fold->catalog.schedule.origin;
	uint64_t step_from = period.from - (period.from - origin) % slices->step;
	struct slices cuts = cuts_of(
		fold,
		(struct period){ slicing == SLICE_BY_STEP ? step_from : period.from, period.to },
		slicing);

	excerpt->count = slices_count(&cuts);
	excerpt->stretches = xcalloc(excerpt->count, sizeof(*excerpt->stretches));
	excerpt->sums = xcalloc(excerpt->count, sizeof(*excerpt->sums));
	for (size_t i = 0; i < excerpt->count; i++) {
		struct piece cut = slices_get(&cuts, i);
		uint64_t from = MAX(cut.from, period.from);
		size_t first = slices_segment_from(slices, from);
		size_t end = slices_segment_from(slices, cut.to);
		bool borrow = slicing != SLICE_WHOLE && end == first + 1;

		for (size_t k = first; !borrow && k < end; k++)
			tally_add(&excerpt->sums[i], &slices->segments[k].tally);
		excerpt->stretches[i] = (struct stretch){
			.catalog = &fold->catalog,
			.attribution = slicing == SLICE_WHOLE ? fold->attribution : NULL,
			.tally = borrow ? &slices->segments[first].tally : &excerpt->sums[i],
			.from = from,
			.to = cut.to,
		};
	}
}

void excerpt_release(struct excerpt *excerpt)
{
	for (size_t i = 0; i < excerpt->count; i++)
		tally_release(&excerpt->sums[i]);
	free(excerpt->sums);
	free(excerpt->stretches);
	*excerpt = (struct excerpt){ 0 };
}
