// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/shares.h"

#include "analysis/attribution.h"
#include "analysis/usage.h"

#include <math.h>

/* The ranges assume that no task draws more per cycle than this many times its group's mean. */
#define RATE_SPREAD 8
/* What an idle core draws, against a busy one, when nothing better is known. */
#define IDLE_CORE_WEIGHT 0.1

/* One group of meters in one stretch. */
struct split {
	const struct stretch *stretch;
	const struct meter_group *group;
	uint32_t index;
	struct fit_result fit;
	double joules, core_joules, seconds;
	double fitted_joules, fitted_cycles, pool_cycles;
	struct range baseline, pool;
	enum share_model pool_model;
	double scale; /* below 1 where the model would hand out more than was measured */
};

static struct range scaled(struct range range, double factor)
{
	return (struct range){ range.value * factor, range.low * factor, range.high * factor };
}

/* NULL if the thread is in the pool. */
static const struct range *own_rate(const struct split *split, const void *thread)
{
	for (int i = FIT_FIRST_TASK; i < FIT_COLUMNS; i++)
		if (split->group->columns[i] == thread && split->fit.separate[i])
			return &split->fit.rates[i];
	return NULL;
}

static bool belongs(const struct split *split, const struct tally_entry *entry)
{
	return entry->key.kind == TALLY_CYCLES && entry->key.index == split->index;
}

static void measure(struct split *split)
{
	const struct stretch *stretch = split->stretch;
	const struct meter_group *group = split->group;

	split->seconds = stretch_counter(stretch, group->meters[0]).seconds;
	for (size_t i = 0; i < group->meter_count; i++) {
		split->joules += fmax(stretch_counter(stretch, group->meters[i]).total, 0);
		hash_for_each(part, stretch->catalog->counters)
			if (streq(part->about.parent, group->meters[i]->about.name) &&
			    streq(strrchr(part->about.name, '/'), "/core"))
				split->core_joules += fmax(stretch_counter(stretch, part).total, 0);
	}
	hash_for_each(entry, stretch->tally->entries) {
		const struct range *rate =
			belongs(split, entry) ? own_rate(split, entry->key.subject) : NULL;

		if (rate) {
			split->fitted_joules += rate->value * entry->sums.value;
			split->fitted_cycles += entry->sums.value;
		} else if (belongs(split, entry)) {
			split->pool_cycles += entry->sums.value;
		}
	}
}

static double busy_fraction(const struct split *split)
{
	const struct catalog *catalog = split->stretch->catalog;
	AUTO_FREE struct usage *cpus = usage_by_cpu(split->stretch);
	double busy = 0, known = 0;

	for (unsigned int cpu = 0; cpu < catalog->cpu_end; cpu++) {
		if (!meter_group_sees(split->group, catalog, cpu))
			continue;
		busy += cpus[cpu].busy;
		known += cpus[cpu].busy + cpus[cpu].idle;
	}
	return known > 0 ? busy / known : 0;
}

/* The pool ran too steadily to be told from idle power, so anything up to both may be its. */
static void guess_pool(struct split *split)
{
	double both = fmax(split->joules - split->fitted_joules, 0), guess, high = both;

	if (split->fitted_cycles > 0) {
		guess = split->fitted_joules / split->fitted_cycles * split->pool_cycles;
		if (split->fit.pool_is_minor)
			high = fmin(both, RATE_SPREAD * guess);
	} else {
		double busy = busy_fraction(split);

		guess = split->core_joules > 0
				? split->core_joules * busy / (busy + IDLE_CORE_WEIGHT * (1 - busy))
				: both * busy;
	}
	split->pool_model = MODEL_UNSEPARATED;
	split->pool = (struct range){ fmin(guess, both), 0, high };
	split->baseline.value = fmax(fmin(split->baseline.value, both) - split->pool.value, 0);
	split->baseline.low = fmax(split->baseline.low - high, 0);
}

static void apply_model(struct split *split)
{
	bool fitted = fit_solve(&split->group->fit, &split->fit);
	double claimed;

	measure(split);
	split->baseline = fitted ? scaled(split->fit.rates[FIT_BASELINE], split->seconds)
				 : (struct range){ split->joules, split->joules, split->joules };
	split->pool = scaled(split->fit.rates[FIT_REST], split->pool_cycles);
	split->pool_model = MODEL_CYCLES;
	if (split->pool_cycles > 0 && split->pool.value == 0)
		guess_pool(split);
	claimed = split->baseline.value + split->pool.value + split->fitted_joules;
	split->scale = claimed > split->joules ? split->joules / claimed : 1;
}

static void credit(struct share *share, const struct split *split, struct range joules,
		   enum share_model model)
{
	double value = joules.value * split->scale;

	share->joules.value += value;
	share->joules.low += fmin(joules.low, value);
	share->joules.high += fmax(fmin(joules.high, split->joules), value);
	share->by_model[model] += value;
}

static struct share *share_for(struct shares *shares, const void *owner)
{
	struct share *share;

	hash_find(shares->owners, &owner, share);
	if (!share) {
		share = xcalloc(1, sizeof(*share));
		share->key = owner;
		hash_add(shares->owners, share);
	}
	return share;
}

static void hand_out(struct shares *shares, const struct split *split,
		     const void *(*owner)(const struct thread *thread))
{
	bool baseline_known = split->pool_model != MODEL_UNSEPARATED || split->fit.pool_is_minor;

	hash_for_each(entry, split->stretch->tally->entries) {
		struct share *share =
			belongs(split, entry) ? share_for(shares, owner(entry->key.subject)) : NULL;
		const struct range *rate = share ? own_rate(split, entry->key.subject) : NULL;

		if (rate)
			credit(share, split, scaled(*rate, entry->sums.value), MODEL_FIT);
		else if (share)
			share->pooled_cycles += entry->sums.value;
	}
	hash_for_each(share, shares->owners) {
		double part =
			share->pooled_cycles > 0 ? share->pooled_cycles / split->pool_cycles : 0;

		credit(share, split,
		       (struct range){ split->pool.value * part,
				       split->pool.low * fmax(1 - RATE_SPREAD * (1 - part), 0),
				       split->pool.high * fmin(RATE_SPREAD * part, 1) },
		       split->pool_model);
		share->pooled_cycles = 0;
	}
	credit(&shares->baseline, split, split->baseline,
	       baseline_known ? MODEL_FIT : MODEL_UNSEPARATED);
	shares->unattributed += fmax(split->joules - split->baseline.value - split->pool.value -
					     split->fitted_joules,
				     0);
}

const void *share_by_thread(const struct thread *thread)
{
	return thread;
}

bool shares_compute(struct shares *shares, const struct stretch *stretch,
		    const void *(*owner)(const struct thread *thread))
{
	const struct attribution *attribution = stretch->attribution;

	*shares = (struct shares){ 0 };
	if (!attribution || isnan(stretch_energy(stretch).total))
		return false;
	for (size_t i = 0; i < attribution->group_count; i++) {
		struct split split = { .stretch = stretch,
				       .group = &attribution->groups[i],
				       .index = i };

		apply_model(&split);
		hand_out(shares, &split, owner);
	}
	return true;
}

const struct share *shares_of(const struct shares *shares, const void *owner)
{
	static const struct share nothing;
	struct share *share;

	hash_find(shares->owners, &owner, share);
	return share ?: &nothing;
}

const char *share_model_name(const struct share *share)
{
	static const char *const names[MODEL_COUNT] = { "fit", "cycles", "unseparated" };
	int most = 0;

	for (int i = 1; i < MODEL_COUNT; i++)
		if (share->by_model[i] > share->by_model[most])
			most = i;
	return share->joules.value > 0	? names[most]
	       : share->joules.high > 0 ? names[MODEL_UNSEPARATED]
					: NULL;
}

void shares_release(struct shares *shares)
{
	hash_release(shares->owners, free);
}
