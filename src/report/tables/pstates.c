// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/usage.h"
#include "report/reports.h"

#define SMALLEST_GAP_S 1e-7

static const struct column columns[] = {
	{ .name = "cpu", COLUMN_INTEGER, .flags = COLUMN_SCOPE },
	{ .name = "mhz", COLUMN_REAL },
	{ .name = "basis", COLUMN_TEXT, .flags = COLUMN_SCOPE | COLUMN_ALWAYS },
	{ .name = "other", COLUMN_TEXT },
	{ .name = "package", COLUMN_INTEGER, .flags = COLUMN_SCOPE | COLUMN_OPTIONAL },
	{ .name = "seconds", COLUMN_SECONDS, MERGE_SUM },
	{ .name = "percent", COLUMN_REAL, MERGE_PERCENT, .decimals = 2 },
};

struct pstate {
	unsigned int cpu;
	bool achieved;
	uint32_t khz;
	double seconds;
};

static int compare_pstates(const void *left, const void *right)
{
	const struct pstate *a = left, *b = right;

	if (a->cpu != b->cpu)
		return a->cpu < b->cpu ? -1 : 1;
	if (a->achieved != b->achieved)
		return a->achieved - b->achieved;
	return (a->khz > b->khz) - (a->khz < b->khz);
}

static size_t list_pstates(const struct stretch *stretch, struct pstate *pstates)
{
	size_t count = 0;

	hash_for_each(entry, stretch->tally->entries) {
		const struct tally_key *key = &entry->key;
		const struct counter_info *counter = key->subject;

		if (key->kind == TALLY_REQUESTED)
			pstates[count] = (struct pstate){ key->cpu, false, key->index,
							  to_seconds(entry->sums.ns) };
		else if (key->kind == TALLY_ACHIEVED)
			pstates[count] =
				(struct pstate){ key->cpu, true, key->index, entry->sums.value };
		else if (key->kind == TALLY_COUNTER &&
			 counter->about.role == PP_ROLE_FREQUENCY_TIME)
			pstates[count] = (struct pstate){ counter->about.cpu, false,
							  counter->about.index, entry->sums.value };
		else
			continue;
		count += pstates[count].cpu < stretch->catalog->cpu_end;
	}
	qsort(pstates, count, sizeof(*pstates), compare_pstates);
	return count;
}

static void add_row(struct table *table, const struct catalog *catalog, const struct pstate *pstate,
		    const char *other, double seconds)
{
	if (!other || seconds > SMALLEST_GAP_S)
		TABLE_ROW(table, NUMBER(pstate->cpu), NUMBER(other ? NAN : pstate->khz / 1e3),
			  TEXT(pstate->achieved ? "achieved" : "requested"), TEXT(other),
			  NUMBER(catalog->cpus[pstate->cpu].package), NUMBER(seconds), UNKNOWN);
}

/* One CPU's rows of one basis, which add up to the stretch. */
static void add_rows(struct table *table, const struct stretch *stretch,
		     const struct pstate *pstates, size_t count, const struct usage *usage)
{
	double duration = stretch_seconds(stretch), sum = 0, scale, idle = 0;
	double limit = pstates->achieved ? usage->counted : duration;

	for (size_t i = 0; i < count; i++)
		sum += pstates[i].seconds;
	/* The kernel's statistics move in steps of 10 ms, which can pass a short stretch's length.
	 */
	scale = sum > limit ? limit / sum : 1;
	for (size_t i = 0; i < count; i++)
		add_row(table, stretch->catalog, &pstates[i], NULL, pstates[i].seconds * scale);
	if (pstates->achieved)
		idle = usage->counted - sum * scale;
	add_row(table, stretch->catalog, pstates, "(idle)", idle);
	add_row(table, stretch->catalog, pstates, "(unknown)", duration - sum * scale - idle);
}

void build_pstates(struct table *table, const struct report_input *input)
{
	const struct stretch *stretch = input->stretches;
	AUTO_FREE struct usage *cpus = usage_by_cpu(stretch);
	AUTO_FREE struct pstate *pstates = xcalloc(tally_count(stretch->tally), sizeof(*pstates));
	size_t count = list_pstates(stretch, pstates);

	table_add_columns(table, columns, ARRAY_SIZE(columns));
	table->percent_of = "seconds";
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && pstates[end].cpu == pstates[first].cpu &&
		       pstates[end].achieved == pstates[first].achieved)
			end++;
		add_rows(table, stretch, &pstates[first], end - first, &cpus[pstates[first].cpu]);
	}
}
