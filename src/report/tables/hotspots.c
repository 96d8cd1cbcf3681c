// SPDX-License-Identifier: GPL-2.0-only
/* Bottom-up: the time spent in each function itself. */
#include "report/samples.h"

#include <inttypes.h>

static const struct column columns[] = {
	{ .name = "function", COLUMN_TEXT },
	{ .name = "module", COLUMN_TEXT },
	{ .name = "symbol", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "caller", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "source-line", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "source-file", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "address", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "callstack", COLUMN_TEXT, .flags = COLUMN_OPTIONAL },
	{ .name = "cpu", COLUMN_INTEGER, .flags = COLUMN_OPTIONAL },
	THREAD_COLUMNS,
	WEIGHT_COLUMNS(""),
};

static char *stack_text(const struct samples *samples, const struct sample_group *group)
{
	AUTO_FREE struct frame *frames = NULL;
	size_t count = samples_stack(samples, group, &frames);

	return frames_text(frames, count, false);
}

static void add_group(struct table *table, const struct report_input *input,
		      const struct samples *samples, const struct sample_group *group)
{
	const struct query *query = input->query;
	const struct frame *frame = group->frames;
	bool has_cpu = group->weight.samples && !catalog_lacks(input->catalog, "sample-cpus");
	AUTO_FREE char *line = query_uses(query, "source-line") ? frame_source_line(frame) : NULL;
	AUTO_FREE char *stack = query_uses(query, "callstack") ? stack_text(samples, group) : NULL;
	AUTO_FREE char *address = query_uses(query, "address") ?
		xasprintf("%s+%#" PRIx64, frame->site->name ?: frame->module ?: "", frame->site->address) : NULL;

	TABLE_ROW(table, TEXT(frame->function), TEXT(frame->module), TEXT(frame->symbol),
		  TEXT(group->frame_count > 1 ? frame[1].function : NULL), TEXT(line),
		  TEXT(frame->file), TEXT(address), TEXT(stack),
		  NUMBER(has_cpu ? (double)group->cpu : NAN), THREAD_CELLS(group->thread),
		  WEIGHT_CELLS(group->weight, samples->total));
}

void build_hotspots(struct table *table, const struct report_input *input)
{
	const char *group_by = input->query->group_by;
	struct samples samples;

	samples_gather(&samples, input->stretches, sample_keys_of(input->query));
	table_add_columns(table, columns, ARRAY_SIZE(columns));
	table->order = table->weight = "samples";
	if ((list_has(group_by, "source-line") || list_has(group_by, "address")) &&
	    !query_uses(input->query, "function"))
		table->columns[0].merge = MERGE_COMMONEST;
	for (size_t i = 0; i < samples.count; i++)
		add_group(table, input, &samples, &samples.groups[i]);
	samples_release(&samples);
}
