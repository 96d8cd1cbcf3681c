// SPDX-License-Identifier: GPL-2.0-only
#include "metrics/roster.h"

#include "analysis/shares.h"
#include "analysis/usage.h"

/* A name's weight is its CPU time and wake-ups, fading over this many seconds. */
#define MEMORY_S 600
/* About the CPU time that costs as much energy as a wake-up. */
#define SECONDS_PER_WAKEUP 100e-6
/* Each change of names is a new series for Prometheus to keep, so a newcomer must win clearly. */
#define MARGIN 2
/* Names without a series whose weight is remembered, so that a steady one can work its way in. */
#define MOST_WAITING 200
#define NAME_ROOM 64

struct roster_name {
	char name[NAME_ROOM];
	struct activity total, recent;
	double weight;
	bool has_series, is_new;
	UT_hash_handle hh;
};

static void add_activity(struct activity *sum, struct activity part)
{
	sum->cpu_s += part.cpu_s;
	sum->wakeups += part.wakeups;
	sum->joules += part.joules;
}

static struct activity *recent_of(struct roster *roster, const struct process *process)
{
	struct roster_name *entry;
	char name[NAME_ROOM];
	int length;

	if (!process || !process->name || !*process->name)
		return &roster->other;
	/* The kernel has a kworker/3:1 and a ksoftirqd/3 for every CPU. */
	length = (int)strcspn(process->name, process->kernel ? "/" : "");
	snprintf(name, sizeof(name), process->kernel ? "[%.*s]" : "%.*s", length, process->name);
	HASH_FIND_STR(roster->names, name, entry);
	if (!entry) {
		entry = xcalloc(1, sizeof(*entry));
		memcpy(entry->name, name, strlen(name));
		HASH_ADD_STR(roster->names, name, entry);
	}
	return &entry->recent;
}

static const void *process_of(const struct thread *thread)
{
	return thread ? thread->process : NULL;
}

static void take_joules(struct roster *roster, const struct stretch *recent)
{
	struct shares shares;

	roster->has_joules = shares_compute(&shares, recent, process_of);
	hash_for_each(share, shares.owners)
		recent_of(roster, share->key)->joules += share->joules.value;
	roster->baseline_joules += shares.baseline.joules.value;
	roster->unattributed.joules += shares.unattributed;
	shares_release(&shares);
}

static void take_time_and_wakeups(struct roster *roster, const struct stretch *recent)
{
	roster->unattributed.cpu_s += usage_of_machine(recent).busy;
	hash_for_each(entry, recent->tally->entries) {
		const struct cause *cause = entry->key.subject;

		if (entry->key.kind == TALLY_RUN && entry->key.subject) {
			recent_of(roster, process_of(entry->key.subject))->cpu_s +=
				to_seconds(entry->sums.ns);
			roster->unattributed.cpu_s -= to_seconds(entry->sums.ns);
		} else if (entry->key.kind == TALLY_WAKEUP) {
			(cause->key.thread ? recent_of(roster, process_of(cause->key.thread))
					   : &roster->unattributed)
				->wakeups += (double)entry->sums.count;
		}
	}
}

static int heavier_first(const struct roster_name *a, const struct roster_name *b)
{
	double left = a->weight * (a->has_series ? MARGIN : 1);
	double right = b->weight * (b->has_series ? MARGIN : 1);

	return (left < right) - (left > right);
}

void roster_update(struct roster *roster, const struct stretch *recent)
{
	double fading = exp(-stretch_seconds(recent) / MEMORY_S);
	struct roster_name *entry, *next;
	size_t place = 0;

	take_time_and_wakeups(roster, recent);
	take_joules(roster, recent);
	hash_for_each(name, roster->names)
		name->weight = name->weight * fading + name->recent.cpu_s +
			       name->recent.wakeups * SECONDS_PER_WAKEUP;
	HASH_SORT(roster->names, heavier_first);
	HASH_ITER(hh, roster->names, entry, next) {
		bool has_series = place++ < roster->room;

		/* What was held back for a name that is out again must still show somewhere. */
		if (!has_series && entry->is_new)
			add_activity(&roster->other, entry->total);
		if (!has_series)
			entry->total = (struct activity){ 0 };
		entry->is_new = has_series && !entry->has_series;
		entry->has_series = has_series;
		add_activity(has_series ? &entry->total : &roster->other, entry->recent);
		entry->recent = (struct activity){ 0 };
		if (place > roster->room + MOST_WAITING && roster->names) {
			HASH_DEL(roster->names, entry);
			free(entry);
		}
	}
}

static void add_name(struct page *page, const struct roster *roster, const char *name,
		     struct activity total)
{
	PAGE_ADD(page, METRIC_PROCESS_CPU, total.cpu_s, name);
	PAGE_ADD(page, METRIC_PROCESS_WAKEUPS, total.wakeups, name);
	PAGE_ADD(page, METRIC_PROCESS_ENERGY, roster->has_joules ? total.joules : NAN, name);
}

/* Prometheus takes the first value of a counter as its starting point, and would lose it. */
void page_add_roster(struct page *page, const struct roster *roster, bool is_last)
{
	hash_for_each(entry, roster->names)
		if (entry->has_series)
			add_name(page, roster, entry->name,
				 entry->is_new && !is_last ? (struct activity){ 0 } : entry->total);
	add_name(page, roster, "(other)", roster->other);
	add_name(page, roster, "(unattributed)", roster->unattributed);
	PAGE_ADD(page, METRIC_PROCESS_ENERGY, roster->has_joules ? roster->baseline_joules : NAN,
		 "(baseline)");
}

void roster_release(struct roster *roster)
{
	hash_release(roster->names, free);
}
