/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the rings of a reducer that runs in the kernel, be it in BPF or in the driver. */
#ifndef SDK_RINGS_H
#define SDK_RINGS_H

#include "sdk/ring_layout.h"
#include "sdk/trace.h"

/* The provider fills in all but "snapshots" and "lost_messages". */
struct pp_rings {
	struct pp_trace trace;
	struct shared_cpu *cpus;
	struct pp_event *cells;
	uint32_t ring_cells;
	/* Hands each waiting message to pp_rings_message(). Returns how many were ever lost. */
	uint32_t (*take_messages)(struct pp_rings *rings);
	/* Optional: takes the events of kinds that the reducer does not make. */
	void (*own_event)(struct pp_rings *rings, int cpu, const struct pp_event *event);
	struct pp_snapshot *snapshots;
	uint32_t lost_messages;
};

/* Returns 0, or refuses. */
int pp_rings_init(struct pp_rings *rings, struct pp_host *host, pp_name_function *name_function);
void pp_rings_release(struct pp_rings *rings);
/* Call once they are mapped, before any probe runs. */
void pp_rings_begin(struct pp_rings *rings);
void pp_rings_message(struct pp_rings *rings, const struct task_message *task);
void pp_rings_drain(struct pp_rings *rings, const struct pp_moment *checkpoint);

/* Copies what a CPU changes only while "sequence" is odd, without disturbing that CPU. */
bool pp_copy_steady(void *copy, const void *shared, size_t size, const uint32_t *sequence,
		    const struct pp_moment *moment);

#endif
