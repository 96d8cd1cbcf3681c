// SPDX-License-Identifier: GPL-2.0-only
/* Spreads what devices and wakeup sources did over the time between two readings. */
#include "analysis/fold.h"
#include "analysis/platform_tallies.h"

struct use {
	struct fold *fold;
	const struct pp_record *record;
	const struct device *device;
	uint64_t measured_from;
};

static void add_ms(const struct use *use, enum device_figure figure, uint64_t ms)
{
	slices_spread(&use->fold->slices, use->record->start, use->record->time,
		      device_key(use->device, figure), (double)ms / 1000, true);
}

/* The first reading is a moment before the run begins. A count must not lose that share. */
static double count_by(const struct use *use, uint64_t count, uint64_t time)
{
	return round((double)count * (double)(time - use->measured_from) /
		     (double)(use->record->time - use->measured_from));
}

/* In whole numbers, or an event could be rounded away in every range that has a part of it. */
static void add_count(const struct use *use, enum device_figure figure, uint64_t count)
{
	if (!count)
		return;
	for_each_piece(piece, &use->fold->slices, use->measured_from, use->record->time)
	{
		tally_at(piece.tally, device_key(use->device, figure))->value +=
			count_by(use, count, piece.to) - count_by(use, count, piece.from);
	}
}

static void fold_device(struct use *use)
{
	const struct pp_record *record = use->record;

	hash_find(use->fold->catalog.devices.devices, &record->device_use.id, use->device);
	for (int state = 0; use->device && state < 2; state++) {
		add_ms(use, DEVICE_SECONDS + state, record->device_use.ms[state]);
		add_count(use, DEVICE_ENTRIES + state, record->device_use.entries[state]);
	}
}

static void fold_wakelock(struct use *use)
{
	const struct pp_record *record = use->record;

	hash_find(use->fold->catalog.devices.wakelocks, &record->wakelock_use.id, use->device);
	if (!use->device)
		return;
	add_ms(use, WAKELOCK_SECONDS, record->wakelock_use.held_ms);
	add_count(use, WAKELOCK_COUNT, record->wakelock_use.count);
	add_count(use, WAKELOCK_EVENTS, record->wakelock_use.events);
	add_count(use, WAKELOCK_WAKEUPS, record->wakelock_use.wakeups);
}

void fold_device_use(struct fold *fold, const struct pp_record *record)
{
	const struct measured *span = schedule_span_after(&fold->catalog.schedule, record->start);
	struct use use = { fold, record, NULL, span ? MAX(span->from, record->start) : FOREVER };

	if (fold->options.machine_wide)
		return;
	if (record->kind == PP_RECORD_DEVICE_USE)
		fold_device(&use);
	else
		fold_wakelock(&use);
}
