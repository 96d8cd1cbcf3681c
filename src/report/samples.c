// SPDX-License-Identifier: GPL-2.0-only
#include "report/samples.h"

#include "analysis/shares.h"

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

static void add_frame(struct sample_group *group, const char *name)
{
	static const struct site nowhere;

	*APPEND(group->frames, group->frame_count) =
		(struct frame){ &nowhere, name, .symbol = name };
}

/* A thread that ran too briefly for a sample has joules all the same, and the parts add up. */
static void add_unsampled(struct samples *samples, const struct catalog *catalog,
			  const struct shares *shares, const struct tally *threads)
{
	hash_for_each(share, shares->owners) {
		const struct thread *thread = share->key;
		struct sample_group *group;

		if (tally_get(threads, tally_key(TALLY_RUN, 0, 0, thread)).value > 0 ||
		    !(share->joules.value > 0) ||
		    (catalog->tasks.has_app && !thread_in_app(thread)))
			continue;
		group = APPEND(samples->groups, samples->count);
		*group = (struct sample_group){ thread, .weight.joules = share->joules.value };
		add_frame(group, NOT_SAMPLED);
		weight_add(&samples->total, group->weight);
	}
}

void samples_gather(struct samples *samples, const struct stretch *stretch)
{
	const struct catalog *catalog = stretch->catalog;
	double interval = strtod(catalog_info(catalog, "sampling_ns") ?: "nan", NULL) / NS_PER_S;
	/* So many cycles take as long as the frequency makes them, which the trace has seen. */
	bool by_cycles = streq(catalog_info(catalog, "sampling"), "cycles");
	struct tally threads = { 0 };
	struct shares shares;
	bool has_joules = shares_compute(&shares, stretch, share_by_thread);

	*samples = (struct samples){ 0 };
	sum_by_thread(stretch, &threads);
	hash_for_each(entry, stretch->tally->entries) {
		struct sums thread =
			tally_get(&threads, tally_key(TALLY_RUN, 0, 0, entry->key.subject));
		double share = entry->sums.value, part = share / thread.value;
		struct sample_group *group;

		if (entry->key.kind != TALLY_CODE)
			continue;
		group = APPEND(samples->groups, samples->count);
		*group = (struct sample_group){
			entry->key.subject, entry->key.cpu,
			.weight = { (double)entry->sums.count,
				    by_cycles && thread.ns ? part * to_seconds(thread.ns)
							   : share * interval,
				    has_joules ? part * shares_of(&shares, entry->key.subject)
								 ->joules.value
					       : NAN,
				    share }
		};
		group->frame_count = code_frames(&catalog->code, entry->key.index, &group->frames);
		if (!group->frame_count)
			add_frame(group, "(unknown)");
		weight_add(&samples->total, group->weight);
	}
	if (has_joules && catalog_info(catalog, "sampling"))
		add_unsampled(samples, catalog, &shares, &threads);
	shares_release(&shares);
	tally_release(&threads);
}

void samples_release(struct samples *samples)
{
	for (size_t i = 0; i < samples->count; i++)
		free(samples->groups[i].frames);
	free(samples->groups);
}
