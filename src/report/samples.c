// SPDX-License-Identifier: GPL-2.0-only
#include "report/samples.h"

#include "analysis/shares.h"

/* In place of the code of a thread that has joules and no sample. */
#define NOT_SAMPLED "(no samples)"

/* By thread: the share of its samples as the value, and the ns that it was traced running. */
static void sum_by_thread(const struct stretch *stretch, struct tally *threads)
{
	hash_for_each(entry, stretch->tally->entries) {
		struct tally_key key = tally_key(TALLY_RUN, 0, 0, entry->key.subject);

		if (entry->key.kind == TALLY_CODE)
			tally_at(threads, key)->value += entry->sums.value;
		else if (entry->key.kind == TALLY_RUN)
			tally_at(threads, key)->ns += entry->sums.ns;
	}
}

size_t samples_stack(const struct samples *samples, const struct sample_group *group,
		     struct frame **frames)
{
	static const struct site nowhere;
	const char *name = group->weight.samples ? "(unknown)" : NOT_SAMPLED;
	size_t count = code_frames(samples->code, group->stack, frames);

	if (!count)
		*APPEND(*frames, count) = (struct frame){ &nowhere, name, .symbol = name };
	return count;
}

struct gathering {
	struct samples *samples;
	struct sample_keys keys;
	struct tally places; /* as the count: a group's place, plus 1 */
};

/* Whole stacks would be most of a report's memory. */
static void keep_innermost_frames(const struct samples *samples, struct sample_group *group)
{
	AUTO_FREE struct frame *frames = NULL;
	size_t count = samples_stack(samples, group, &frames);

	group->frame_count = MIN(count, MAX(frames->site->place_count, 1) + 1);
	group->frames = memcpy(xcalloc(group->frame_count, sizeof(*frames)), frames,
			       group->frame_count * sizeof(*frames));
}

static void add_group(struct gathering *gathering, struct sample_group group)
{
	/* A sample without a stack is not the same as no sample. */
	enum tally_kind kind = group.weight.samples ? TALLY_CODE : TALLY_RUN;
	struct samples *samples = gathering->samples;
	struct tally_key key;
	uint64_t *place;

	group.thread = gathering->keys.thread ? group.thread : NULL;
	group.cpu = gathering->keys.cpu ? group.cpu : 0;
	if (!gathering->keys.stack)
		group.stack = code_stand_in(samples->code, group.stack);
	key = tally_key(kind, group.cpu, group.stack, group.thread);
	place = &tally_at(&gathering->places, key)->count;
	weight_add(&samples->total, group.weight);
	if (*place) {
		weight_add(&samples->groups[*place - 1].weight, group.weight);
		return;
	}
	keep_innermost_frames(samples, &group);
	*APPEND(samples->groups, samples->count) = group;
	*place = samples->count;
}

/* A thread that ran too briefly for a sample has joules all the same, and the parts add up. */
static void add_unsampled(struct gathering *gathering, const struct shares *shares,
			  const struct tally *threads, bool only_the_app)
{
	hash_for_each(share, shares->owners) {
		const struct thread *thread = share->key;

		if (tally_get(threads, tally_key(TALLY_RUN, 0, 0, thread)).value > 0 ||
		    !(share->joules.value > 0) || (only_the_app && !thread_in_app(thread)))
			continue;
		add_group(gathering,
			  (struct sample_group){ thread, .weight.joules = share->joules.value });
	}
}

static void gather(struct samples *samples, const struct stretch *stretch, struct sample_keys keys,
		   bool all_joules)
{
	const struct catalog *catalog = stretch->catalog;
	double interval = strtod(catalog_info(catalog, "sampling_ns") ?: "nan", NULL) / NS_PER_S;
	/* So many cycles take as long as the frequency makes them, which the trace has seen. */
	bool by_cycles = streq(catalog_info(catalog, "sampling"), "cycles");
	struct gathering gathering = { samples, .keys = keys };
	struct tally threads = { 0 };
	struct shares shares;
	bool has_joules = shares_compute(&shares, stretch, share_by_thread);

	*samples = (struct samples){ &catalog->code, .baseline_j = shares.baseline.joules.value,
				     .unattributed_j = shares.unattributed };
	sum_by_thread(stretch, &threads);
	hash_for_each(entry, stretch->tally->entries) {
		struct sums thread =
			tally_get(&threads, tally_key(TALLY_RUN, 0, 0, entry->key.subject));
		double share = entry->sums.value, part = share / thread.value;
		struct weight weight = { (double)entry->sums.count, share * interval, NAN, share };

		if (entry->key.kind != TALLY_CODE)
			continue;
		if (by_cycles && thread.ns)
			weight.cpu_s = part * to_seconds(thread.ns);
		if (has_joules)
			weight.joules = part * shares_of(&shares, entry->key.subject)->joules.value;
		add_group(&gathering, (struct sample_group){ entry->key.subject, entry->key.cpu,
							     entry->key.index, .weight = weight });
	}
	if (all_joules || catalog_info(catalog, "sampling"))
		add_unsampled(&gathering, &shares, &threads, !all_joules && catalog->tasks.has_app);
	shares_release(&shares);
	tally_release(&threads);
	tally_release(&gathering.places);
}

struct sample_keys sample_keys_of(const struct query *query)
{
	static const struct column thread_columns[] = { THREAD_COLUMNS };
	struct sample_keys keys = { .cpu = query_uses(query, "cpu"),
				    .stack = query_uses(query, "caller") ||
					     query_uses(query, "callstack") };

	for (size_t i = 0; i < ARRAY_SIZE(thread_columns); i++)
		keys.thread |= query_uses(query, thread_columns[i].name);
	return keys;
}

void samples_gather(struct samples *samples, const struct stretch *stretch, struct sample_keys keys)
{
	gather(samples, stretch, keys, false);
}

void samples_gather_all_joules(struct samples *samples, const struct stretch *stretch,
			       struct sample_keys keys)
{
	gather(samples, stretch, keys, true);
}

void samples_release(struct samples *samples)
{
	for (size_t i = 0; i < samples->count; i++)
		free(samples->groups[i].frames);
	free(samples->groups);
}
