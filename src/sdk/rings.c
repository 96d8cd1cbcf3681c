// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/rings.h"

/* For a virtual CPU that was descheduled in the middle of an update. */
#define STATE_PATIENCE_NS (200 * NS_PER_MS)

/* A CPU's state and the head that goes with it. */
struct pp_snapshot {
	struct pp_reducer state;
	uint32_t head;
	bool valid;
};

#define SNAPSHOT_BYTES (__builtin_offsetof(struct pp_snapshot, head) + sizeof(uint32_t))
_Static_assert(SNAPSHOT_BYTES == __builtin_offsetof(struct shared_cpu, tail), "they begin alike");

int pp_rings_init(struct pp_rings *rings, struct pp_host *host, pp_name_function *name_function)
{
	if (pp_trace_init(&rings->trace, host, name_function))
		return -1;
	rings->snapshots = xcalloc(rings->trace.cpus.end, sizeof(*rings->snapshots));
	return 0;
}

void pp_rings_release(struct pp_rings *rings)
{
	free(rings->snapshots);
	pp_trace_release(&rings->trace);
}

/* An offline CPU cannot be primed, and without a gap it would seem busy until it came online. */
void pp_rings_begin(struct pp_rings *rings)
{
	struct pp_cpus online;

	pp_cpus_online(&online);
	pp_for_each_cpu(cpu, &rings->trace.cpus) {
		if (pp_cpus_has(&online, cpu))
			continue;
		rings->cpus[cpu].reducer.gap_start = now_ns();
		rings->cpus[cpu].reducer.gap_tid = PP_TID_OFFLINE;
	}
}

void pp_rings_message(struct pp_rings *rings, const struct task_message *task)
{
	AUTO_FREE char *cgroup = NULL;
	struct pp_record record = {
		.kind = PP_RECORD_TASK,
		.time = task->time,
		.task = { .tid = task->tid,
			  .flags = task->flags,
			  .parent = task->parent,
			  .pid = task->pid,
			  .local_tid = task->local_tid,
			  .inner_pid = task->inner_pid,
			  .start_ns = task->start_ns },
	};

	if (task->cgroup == CGROUP_FOLLOWS) {
		record.cgroup = ((const struct cgroup_message *)task)->path;
	} else {
		record.name = task->name;
		record.subject = task->flags & PP_TASK_LEADER ? NULL : task->process_name;
	}
	if (task->cgroup == CGROUP_LOOK_UP)
		record.cgroup = cgroup = pp_cgroup_of(task->pid);
	/* Born into another cgroup, and gone already: unknown, rather than its parent's. */
	if (task->cgroup == CGROUP_LOOK_UP && !cgroup && (task->flags & PP_TASK_BORN))
		record.cgroup = "";
	rings->trace.host->emit(rings->trace.host, &record);
}

bool pp_copy_steady(void *copy, const void *shared, size_t size, const uint32_t *sequence,
		    const struct pp_moment *moment)
{
	do {
		uint32_t before = __atomic_load_n(sequence, __ATOMIC_ACQUIRE);

		memcpy(copy, shared, size);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (before % 2 == 0 && before == __atomic_load_n(sequence, __ATOMIC_RELAXED))
			return true;
	} while (now_ns() < moment->time + STATE_PATIENCE_NS);
	return false;
}

static void take_snapshot(struct pp_rings *rings, int cpu, const struct pp_moment *checkpoint)
{
	struct pp_snapshot *snapshot = &rings->snapshots[cpu];
	const struct shared_cpu *ring = &rings->cpus[cpu];

	snapshot->valid = checkpoint && pp_copy_steady(snapshot, ring, SNAPSHOT_BYTES,
						       &ring->reducer.sequence, checkpoint);
	if (!snapshot->valid)
		snapshot->head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
}

static void drain_ring(struct pp_rings *rings, int cpu, uint32_t head)
{
	struct shared_cpu *ring = &rings->cpus[cpu];
	const struct pp_event *cells = rings->cells + (size_t)cpu * rings->ring_cells;

	for (uint32_t tail = ring->tail; tail != head; tail++) {
		const struct pp_event *event = &cells[tail & (rings->ring_cells - 1)];

		if (event->kind < PP_EVENT_OWN)
			pp_trace_event(&rings->trace, cpu, event);
		else if (rings->own_event)
			rings->own_event(rings, cpu, event);
	}
	__atomic_store_n(&ring->tail, head, __ATOMIC_RELEASE);
}

void pp_rings_drain(struct pp_rings *rings, const struct pp_moment *checkpoint)
{
	struct pp_cpus online;
	uint32_t lost;

	/* Heads first, then tasks, then events: each event's thread is described before it. */
	pp_for_each_cpu(cpu, &rings->trace.cpus)
		take_snapshot(rings, cpu, checkpoint);
	lost = rings->take_messages(rings);
	pp_for_each_cpu(cpu, &rings->trace.cpus)
		drain_ring(rings, cpu, rings->snapshots[cpu].head);
	if (!checkpoint)
		return;

	pp_cpus_online(&online);
	pp_for_each_cpu(cpu, &rings->trace.cpus)
		if (rings->snapshots[cpu].valid)
			pp_trace_checkpoint(&rings->trace, cpu, &rings->snapshots[cpu].state,
					    pp_cpus_has(&online, cpu), checkpoint);
	pp_trace_lost(&rings->trace, lost - rings->lost_messages);
	rings->lost_messages = lost;
}
