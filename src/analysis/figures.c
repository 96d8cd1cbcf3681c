// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/figures.h"

#include <math.h>

static double app_wakeups_in(const struct stretch *stretch)
{
	double count = 0;

	hash_for_each(entry, stretch->tally->entries)
		if (entry->key.kind == TALLY_WAKEUP && entry->key.index)
			count += (double)entry->sums.count;
	return count;
}

static const void *app_or_not(const struct thread *thread)
{
	return thread_in_app(thread) ? "app" : NULL;
}

static void compute_app_energy(struct figures *figures, const struct stretch *stretch)
{
	static const struct share nothing;
	const struct share *share = &nothing;
	struct shares shares;

	if (!shares_compute(&shares, stretch, app_or_not))
		return;
	hash_for_each(owner, shares.owners)
		share = owner->key ? owner : share;
	figures->app_energy_j = share->joules;
	figures->app_energy_model = share_model_name(share);
	shares_release(&shares);
}

static void compute_app(struct figures *figures, const struct stretch *stretch)
{
	const struct catalog *catalog = stretch->catalog;

	figures->app_wakeups = figures->app_thread_wakeups = figures->app_cpu_s = NAN;
	figures->app_energy_j = (struct range){ NAN, NAN, NAN };
	if (figures->usage.traced && catalog->tasks.has_app) {
		figures->app_wakeups = app_wakeups_in(stretch);
		figures->app_thread_wakeups = figures->app_cpu_s = 0;
		hash_for_each(entry, stretch->tally->entries) {
			if (entry->key.kind != TALLY_RUN || !entry->key.index)
				continue;
			figures->app_thread_wakeups += (double)entry->sums.count;
			figures->app_cpu_s += to_seconds(entry->sums.ns);
		}
		compute_app_energy(figures, stretch);
	} else if (catalog->app_ended && stretch_is_everything(stretch)) {
		/* The kernel tells any parent this much. */
		figures->app_thread_wakeups = (double)catalog->app_switches;
		figures->app_cpu_s = to_seconds(catalog->app_cpu_ns);
	}
	figures->app_wakeups_per_s = figures->app_wakeups / figures->watched_s;
	figures->app_exit = catalog->app_ended ? (double)catalog->app_exit : NAN;
}

void figures_compute(struct figures *figures, const struct stretch *stretch)
{
	const struct catalog *catalog = stretch->catalog;
	struct measurement energy = stretch_energy(stretch);
	const struct usage *usage = &figures->usage;
	double seen;

	*figures = (struct figures){
		.usage = usage_of_machine(stretch),
		.duration_s = stretch_seconds(stretch),
		.suspended_s = to_seconds(
			tally_get(stretch->tally, tally_key(TALLY_SUSPEND, 0, 0, NULL)).ns),
		.energy_j = energy.total,
		.average_w = energy.average,
		.lost_records =
			(double)tally_get(stretch->tally, tally_key(TALLY_LOST, 0, 0, NULL)).count,
		.self_cpu_s = stretch_role(stretch, PP_ROLE_PROFILER_TIME).total,
		.self_wakeups = round(stretch_role(stretch, PP_ROLE_PROFILER_WAKEUPS).total),
		.complete = catalog_is_complete(catalog),
	};
	figures->elapsed_s = to_seconds(stretch->to - stretch->from) + figures->suspended_s;
	figures->energy_gap_s = isnan(energy.total) ? NAN : stretch_gap(stretch, energy);

	seen = usage->busy + usage->idle + usage->offline;
	figures->watched_s =
		seen > 0 ? seen / MAX(catalog->traced_count ?: catalog->cpu_count, 1) : NAN;
	figures->wakeups = usage->wakeups;
	figures->wakeups_per_s = usage->wakeups / figures->watched_s;
	figures->busy_percent = usage_busy_percent(usage);
	figures->busy_mhz = usage_busy_mhz(usage);
	figures->average_mhz = usage_average_mhz(usage);
	figures->requested_mhz = usage_requested_mhz(usage);
	compute_app(figures, stretch);
}
