// SPDX-License-Identifier: GPL-2.0-only
#include "advice/cpus.h"

#include "report/cells.h"

static char *name_cpus(const struct culprits *culprits)
{
	const struct pp_cpus *cpus = &culprits->cpus;
	AUTO_FREE char *list = NULL;
	int first = 0;

	pp_for_each_cpu(cpu, cpus) {
		char range[32];

		first = pp_cpus_has(cpus, cpu - 1) ? first : cpu;
		if (pp_cpus_has(cpus, cpu + 1))
			continue;
		snprintf(range, sizeof(range), first == cpu ? "%d" : "%d-%d", first, cpu);
		append_text(&list, ",", range);
	}
	return xasprintf("CPU%s %s", culprits->count > 1 ? "s" : "", list);
}

static char *match_folders(const struct culprits *culprits, const struct catalog *catalog)
{
	AUTO_FREE char *list = NULL;

	if (culprits->count == 1)
		return xasprintf(PP_CPU_DIR "/cpu%u", culprits->worst);
	if (culprits->count == catalog->cpu_count)
		return xstrdup(PP_CPU_DIR "/cpu[0-9]*");
	pp_for_each_cpu(cpu, &culprits->cpus) {
		AUTO_FREE char *number = xasprintf("%d", cpu);

		append_text(&list, ",", number);
	}
	return xasprintf(PP_CPU_DIR "/cpu{%s}", list);
}

void check_cpus(struct advice *advice, extent_on_cpu *extent,
		void (*report)(struct advice *advice, const struct culprits *culprits))
{
	const struct catalog *catalog = advice->catalog;
	struct culprits culprits = { 0 };
	double worst = 0;

	for (unsigned int cpu = 0; cpu < catalog->cpu_end; cpu++) {
		double own = catalog->cpus[cpu].known ? extent(advice, cpu) : 0;

		if (isnan(own) || own <= 0)
			continue;
		pp_cpus_add(&culprits.cpus, (int)cpu);
		culprits.count++;
		culprits.extent += own / catalog->cpu_count;
		culprits.worst = own > worst ? cpu : culprits.worst;
		worst = fmax(worst, own);
	}
	if (!culprits.count)
		return;
	culprits.names = name_cpus(&culprits);
	culprits.folders = match_folders(&culprits, catalog);
	report(advice, &culprits);
	free(culprits.names);
	free(culprits.folders);
}

double idle_share(const struct advice *advice, unsigned int cpu)
{
	const struct usage *usage = &advice->cpus[cpu];
	double seen = usage->busy + usage->idle;

	/* Without a count of idle time, the CPU's own count of its busy time serves. */
	if (seen <= 0)
		return 1 - ratio(usage->unhalted, usage->counted);
	return seen < usage->offline ? NAN : usage->idle / seen;
}

int deepest_index(const struct advice *advice, unsigned int cpu)
{
	int index = PP_MAX_IDLE_STATES - 1;

	while (index >= 0 && !advice->catalog->cpus[cpu].states[index].name)
		index--;
	return index;
}

const struct idle_state *deepest_state(const struct advice *advice, unsigned int cpu)
{
	return &advice->catalog->cpus[cpu].states[MAX(deepest_index(advice, cpu), 0)];
}

double deepest_share(const struct advice *advice, unsigned int cpu)
{
	const struct usage *usage = &advice->cpus[cpu];
	int index = deepest_index(advice, cpu);

	if (index < 0 || !usage->has_states || isnan(idle_share(advice, cpu)))
		return NAN;
	return ratio(usage->states[index].seconds, usage->busy + usage->idle);
}

double shallow_share(const struct advice *advice, unsigned int cpu)
{
	double idle = idle_share(advice, cpu), deepest = deepest_share(advice, cpu);

	return idle >= MOSTLY && deepest < MOSTLY * idle ? idle - deepest : 0;
}

double own_wakeups(const struct advice *advice, unsigned int cpu)
{
	const struct usage *usage = &advice->cpus[cpu];

	return usage->wakeups - (usage->traced ? advice->activity.cpus[cpu].profiler_wakeups
					       : fmax(advice->figures.self_wakeups, 0));
}

char *describe_idling(const struct advice *advice, unsigned int cpu)
{
	return xasprintf("CPU %u was idle for %.0f%% of the time, and in %s for %.0f%%.", cpu,
			 100 * idle_share(advice, cpu), deepest_state(advice, cpu)->name,
			 100 * deepest_share(advice, cpu));
}

char *describe_top_cause(const struct advice *advice, unsigned int cpu)
{
	AUTO_FREE char *filter = xasprintf("cpu=%u", cpu);
	const char *thread;
	char *sentence = NULL;
	struct table table;

	advice_report(advice, "wakeups",
		      (struct query){ .group_by = "cause,thread",
				      .filters = (char *[]){ filter, "cause!=powerprof" },
				      .filter_count = 2,
				      .limit = 1 },
		      &table);
	if (table.row_count) {
		thread = table_text(&table, 0, "thread");
		sentence = xasprintf("It was woken most by %s%s%s, %.1f times a second.",
				     table_text(&table, 0, "cause"), thread ? " for " : "",
				     thread ?: "", table_number(&table, 0, "per_second"));
	}
	table_release(&table);
	return sentence;
}

int level_of_state(const char *name)
{
	name += starts_with(name, "P");
	return starts_with(name, "C") ? (int)MIN(strtoul(name + 1, NULL, 10), INT_MAX) : 0;
}

double achieved_share(const struct advice *advice, enum pp_role role, unsigned int place, int level)
{
	double share = NAN;

	for (const struct counter_info *series = advice->catalog->series; series;
	     series = series->series_hh.next) {
		if (series->about.role != role || level_of_state(series->about.name) < level)
			continue;
		for (const struct counter_info *each = series; each; each = each->next_in_series) {
			const struct pp_counter *about = &each->about;
			double own;

			if ((role == PP_ROLE_CORE_STATE ? about->cpu : about->package) != place)
				continue;
			own = stretch_counter(advice->stretch, each).average;
			if (isnan(own))
				return NAN;
			share = fmin(fmax(share, 0) + own, 1);
		}
	}
	return share;
}
