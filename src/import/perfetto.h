/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the reader of Perfetto traces. */
#ifndef IMPORT_PERFETTO_H
#define IMPORT_PERFETTO_H

#include "import/hits.h"
#include "import/protobuf.h"

/* An export sets this in the numbers of what was outside the collector's pid namespace. */
#define PERFETTO_HIDDEN_ID (1U << 30)

struct perfetto {
	struct draft *draft;
	bool malformed;
	uint64_t time, sequence; /* of the packet */
	struct pairs symbols;	 /* by number and sequence: the name */
	struct pairs tracers;	 /* the sequences that have had bundles */
	struct pairs meters;	 /* by name: its place in the draft, plus 1 */
	struct pairs rails;	 /* by index: the name */
	struct pairs tracks;	 /* by uuid: its place in "own_tracks", plus 1 */
	struct texts causes;	 /* as encoded, in the order of the draft's */
	struct own_track *own_tracks;
	size_t own_track_count;
	struct bytes *comms; /* of the bundle */
	size_t comm_count;
	uint64_t to_boottime; /* from ftrace's clock, if that is another */
	uint64_t flagged_losses, dropped, dropped_before, other_machines;
	bool is_export;
};

static inline uint64_t perfetto_tid(const struct perfetto *perfetto, uint64_t tid)
{
	return perfetto->is_export ? tid & ~(uint64_t)PERFETTO_HIDDEN_ID : tid;
}

/* perfetto_ftrace.c */
void perfetto_read_bundle(struct perfetto *perfetto, struct bytes message);

/* perfetto_power.c. A meter is made when it is first named. */
uint32_t perfetto_meter(struct perfetto *perfetto, struct bytes name, struct meter like);
void perfetto_add_reading(struct perfetto *perfetto, uint32_t meter, uint64_t time, double value);
void perfetto_read_rails(struct perfetto *perfetto, struct bytes rails);
void perfetto_read_battery(struct perfetto *perfetto, struct bytes message);
void perfetto_choose_total(struct perfetto *perfetto);

/* perfetto_export.c */
void perfetto_read_track(struct perfetto *perfetto, struct bytes descriptor);
void perfetto_read_track_event(struct perfetto *perfetto, struct bytes message);

#endif
