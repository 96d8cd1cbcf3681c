// SPDX-License-Identifier: GPL-2.0-only
#include "collect/recorder.h"

static void pass_on(struct recorder *recorder, const struct pp_record *record)
{
	if (recorder->writer)
		writer_add(recorder->writer, record);
	if (recorder->observer)
		recorder->observer->record(recorder->observer, record);
}

void recorder_emit(struct recorder *recorder, const struct pp_record *record)
{
	struct pp_record timed;

	if (recorder->drop_detail && stream_of(record->kind) == STREAM_DETAIL)
		return;
	if (record->start) {
		pass_on(recorder, record);
		return;
	}
	timed = *record;
	timed.start = timed.time = record->time ?: now_ns();
	pass_on(recorder, &timed);
}

void recorder_info(struct recorder *recorder, const char *key, const char *value)
{
	if (value)
		recorder_emit(recorder, &(struct pp_record){ .kind = PP_RECORD_INFO,
							     .name = key,
							     .subject = value });
}

void recorder_flush(struct recorder *recorder, uint64_t watermark)
{
	if (recorder->writer)
		writer_flush(recorder->writer, watermark);
	if (recorder->observer && watermark)
		recorder->observer->watermark(recorder->observer, watermark);
}
