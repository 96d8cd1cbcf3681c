// SPDX-License-Identifier: GPL-2.0-only
#include "report/samples.h"

#include "analysis/shares.h"

/* By thread: the count of its samples, and the ns that it was traced running. */
static void sum_by_thread(const struct stretch *stretch, struct tally *threads)
{
	hash_for_each(entry, stretch->tally->entries) {
		struct tally_key key = tally_key(TALLY_RUN, 0, 0, entry->key.subject);

		if (entry->key.kind == TALLY_CODE)
			tally_at(threads, key)->count += entry->sums.count;
		else if (entry->key.kind == TALLY_RUN)
			tally_at(threads, key)->ns += entry->sums.ns;
	}
}

void samples_gather(struct samples *samples, const struct stretch *stretch)
{
	static const struct site nowhere;
	const struct catalog *catalog = stretch->catalog;
	double interval = strtod(catalog_info(catalog, "sampling_ns") ?: "nan", NULL) / NS_PER_S;
	/* So many cycles take as long as the frequency makes them, which the trace has seen. */
	bool by_cycles = streq(catalog_info(catalog, "sampling"), "cycles");
	struct tally threads = { 0 };
	struct shares shares;
	bool has_joules = shares_compute(&shares, stretch, own_thread);

	*samples = (struct samples){ 0 };
	sum_by_thread(stretch, &threads);
	hash_for_each(entry, stretch->tally->entries) {
		struct sums thread =
			tally_get(&threads, tally_key(TALLY_RUN, 0, 0, entry->key.subject));
		double count = (double)entry->sums.count, part = count / (double)thread.count;
		struct sample_group *group;

		if (entry->key.kind != TALLY_CODE)
			continue;
		group = APPEND(samples->groups, samples->count);
		*group = (struct sample_group){
			entry->key.subject, entry->key.cpu,
			.weight = { count,
				    by_cycles && thread.ns ? part * to_seconds(thread.ns)
							   : count * interval,
				    has_joules ? part * shares_of(&shares, entry->key.subject)
								 ->joules.value
					       : NAN }
		};
		group->frame_count = code_frames(&catalog->code, entry->key.index, &group->frames);
		if (!group->frame_count)
			*APPEND(group->frames, group->frame_count) =
				(struct frame){ &nowhere, "(unknown)", .symbol = "(unknown)" };
		weight_add(&samples->total, group->weight);
	}
	shares_release(&shares);
	tally_release(&threads);
}

void samples_release(struct samples *samples)
{
	for (size_t i = 0; i < samples->count; i++)
		free(samples->groups[i].frames);
	free(samples->groups);
}
