// SPDX-License-Identifier: GPL-2.0-only
#include "metrics/metrics.h"

#include "analysis/history.h"
#include "metrics/machine.h"

static const char *const kinds[] = { WAKEUP_KINDS };

void metrics_init(struct metrics *metrics, size_t most_processes)
{
	*metrics = (struct metrics){ .roster.room = most_processes };
	fold_init(&metrics->fold, &(struct fold_options){ .range_to = FOREVER, .attribute = true },
		  FOREVER);
	metrics->fold.catalog.growing = true;
}

static void count_wakeups(struct metrics *metrics, const struct tally_entry *entry)
{
	struct verdict verdict;
	size_t kind = 0;

	cause_judge(entry->key.subject, &metrics->fold.catalog, &verdict);
	while (kind + 1 < ARRAY_SIZE(kinds) && !streq(kinds[kind], verdict.kind))
		kind++;
	metrics->wakeups[kind] += entry->sums.count;
}

/* Only sums that the hardware bounds are kept for ever: none by thread, cause or frequency. */
static void keep(struct metrics *metrics, const struct tally *recent)
{
	hash_for_each(entry, recent->entries) {
		enum tally_kind kind = entry->key.kind;

		if (kind == TALLY_WAKEUP)
			count_wakeups(metrics, entry);
		else if (kind == TALLY_BUSY || kind == TALLY_IDLE || kind == TALLY_COUNTER ||
			 kind == TALLY_LOST)
			sums_add(tally_at(&metrics->ever, entry->key), entry->sums);
	}
}

static void forget(struct metrics *metrics, struct stretch *recent, struct tally *tally)
{
	history_trim(&metrics->fold, FOREVER, SIZE_MAX);
	/* Threads that ended in this stretch stay for one more, as records of them may follow. */
	history_sweep(&metrics->fold, &(struct excerpt){ recent, tally, 1 }, thread_has_ended_here);
	tally_release(tally);
}

int metrics_update(struct metrics *metrics, const char *path)
{
	struct fold *fold = &metrics->fold;
	struct page *page = &metrics->page;
	struct tally *tally = slices_get(&fold->slices, 0).tally;
	struct stretch ever = stretch_of_slice(fold, 0), recent;

	ever.to = fold->watermark;
	recent = ever;
	recent.from = MAX(metrics->updated, ever.from);
	ever.tally = &metrics->ever;
	metrics->updated = fold->watermark;
	keep(metrics, tally);

	page_add_machine(page, &ever, &recent);
	if (recent.to - recent.from < SHORTEST_METRICS_INTERVAL / 2)
		page_hold(page, METRIC_POWER);
	if (catalog_provides(&fold->catalog, "wakeups")) {
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			PAGE_ADD(page, METRIC_WAKEUPS, (double)metrics->wakeups[i], kinds[i]);
		roster_update(&metrics->roster, &recent);
		page_add_roster(page, &metrics->roster, fold->catalog.ended);
	}
	page_add(page, METRIC_UPDATED, to_seconds(clock_ns(CLOCK_REALTIME)), NULL);
	PAGE_ADD(page, METRIC_BUILD, 1, PACKAGE_VERSION);
	forget(metrics, &recent, tally);
	return page_publish(page, path);
}

void metrics_release(struct metrics *metrics)
{
	page_release(&metrics->page);
	roster_release(&metrics->roster);
	tally_release(&metrics->ever);
	fold_release(&metrics->fold);
}
