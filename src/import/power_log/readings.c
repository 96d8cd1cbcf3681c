// SPDX-License-Identifier: GPL-2.0-only
#include "import/power_log/readings.h"

#include "sdk/scratch.h"

#include <errno.h>

/* Neighbours are both at hand, so that looking ahead past a block's end reads nothing twice. */
#define BLOCKS 2

static void transfer(struct log_readings *readings, struct log_block *block, bool writes)
{
	size_t size = sizeof(block->readings);
	off_t offset = (off_t)(block->number * size);
	ssize_t done = -1;

	readings->spill = readings->spill ?: scratch_open_stream();
	if (readings->spill)
		done = writes ? pwrite(fileno(readings->spill), block->readings, size, offset)
			      : pread(fileno(readings->spill), block->readings, size, offset);
	if (done != (ssize_t)size && !readings->error)
		readings->error = done < 0 ? errno : ENOSPC;
	block->is_changed = false;
}

static struct log_block *block_of(struct log_readings *readings, uint64_t index)
{
	uint64_t number = index / READINGS_PER_BLOCK;
	struct log_block *block;

	readings->blocks = readings->blocks ?: xcalloc(BLOCKS, sizeof(*readings->blocks));
	block = &readings->blocks[number % BLOCKS];
	if (block->number == number)
		return block;
	if (block->is_changed)
		transfer(readings, block, true);
	block->number = number;
	if (index < readings->count)
		transfer(readings, block, false);
	return block;
}

void log_readings_add(struct log_readings *readings, struct log_reading reading)
{
	struct log_block *block = block_of(readings, readings->count);

	block->readings[readings->count++ % READINGS_PER_BLOCK] = reading;
	block->is_changed = true;
}

struct log_reading log_readings_at(struct log_readings *readings, uint64_t index)
{
	if (readings->is_reversed)
		index = readings->count - 1 - index;
	return block_of(readings, index)->readings[index % READINGS_PER_BLOCK];
}

void log_readings_release(struct log_readings *readings)
{
	close_stream(&readings->spill);
	free(readings->blocks);
}
