// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sleeps, their causes and task time, reduced in the kernel by BPF.
 *
 * The skeleton is libbpf's light one, which has the kernel do the CO-RE relocations. The ordinary
 * one reads all of the kernel's BTF into this process, and that alone doubles its memory.
 */
#include "sdk/refuse.h"
#include "sdk/trace.h"
#include "shared.h"
#include "skeleton.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define MAX_LINKS 32
/* Events that all rings hold together, and the least and most that one holds. */
#define TOTAL_CELLS 65536
#define MIN_CELLS 4096
#define MAX_CELLS 8192
/* For a virtual CPU that was descheduled in the middle of an update. */
#define STATE_PATIENCE_NS (200 * NS_PER_MS)

struct wake_bpf {
	struct pp_trace trace;
	struct wake_bpf_program *program;
	struct ring_buffer *messages;
	struct shared_cpu *cpus;
	struct pp_event *cells;
	uint32_t ring_cells;
	uint32_t lost_messages;
	struct snapshot {
		struct pp_reducer state;
		uint32_t head;
		bool valid;
	} * snapshots;
	int links[MAX_LINKS];
	int link_count;
};

static size_t cpus_size(const struct wake_bpf *self)
{
	return self->trace.cpus.end * sizeof(*self->cpus);
}

static size_t cells_size(const struct wake_bpf *self)
{
	return (size_t)self->trace.cpus.end * self->ring_cells * sizeof(*self->cells);
}

static void *map_array(int fd, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static int on_message(void *context, void *data, size_t size)
{
	struct wake_bpf *self = context;
	const struct task_message *task = data;
	AUTO_FREE char *cgroup = NULL;
	struct pp_record record;

	if (size < sizeof(*task))
		return 0;
	record = (struct pp_record){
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
		record.cgroup = ((const struct cgroup_message *)data)->path;
	} else {
		record.name = task->name;
		record.subject = task->flags & PP_TASK_LEADER ? NULL : task->process_name;
	}
	if (task->cgroup == CGROUP_LOOK_UP)
		record.cgroup = cgroup = pp_cgroup_of(task->pid);
	self->trace.host->emit(self->trace.host, &record);
	return 0;
}

static int load_program(struct wake_bpf *self)
{
	struct stat pid_namespace;
	int error;

	if (stat("/proc/self/ns/pid", &pid_namespace))
		return -errno;
	self->program = wake_bpf_program__open();
	if (!self->program)
		return -ENOMEM;

	self->ring_cells = MAX_CELLS;
	while (self->ring_cells > MIN_CELLS &&
	       self->ring_cells * self->trace.cpus.end > TOTAL_CELLS)
		self->ring_cells /= 2;
	self->program->rodata->ring_cells = self->ring_cells;
	self->program->rodata->pid_namespace = (uint32_t)pid_namespace.st_ino;
	self->program->maps.cpus.max_entries = self->trace.cpus.end;
	self->program->maps.cells.max_entries = self->trace.cpus.end * self->ring_cells;
	error = wake_bpf_program__load(self->program);
	if (error)
		return error;

	self->cpus = map_array(self->program->maps.cpus.map_fd, cpus_size(self));
	self->cells = map_array(self->program->maps.cells.map_fd, cells_size(self));
	self->messages =
		ring_buffer__new(self->program->maps.messages.map_fd, on_message, self, NULL);
	if (!self->cpus || !self->cells || !self->messages)
		return -errno;
	for (int cpu = 0; cpu < self->trace.cpus.end; cpu++)
		self->cpus[cpu].first_cell = cpu * self->ring_cells;
	return 0;
}

static const char *name_function(struct pp_trace *trace, uint64_t address)
{
	struct wake_bpf_program *program = container_of(trace, struct wake_bpf, trace)->program;
	LIBBPF_OPTS(bpf_test_run_opts, run);

	program->bss->symbol_address = address;
	/* A module that has been unloaded since gives only the address back. */
	if (bpf_prog_test_run_opts(program->progs.look_up_symbol.prog_fd, &run) ||
	    starts_with(program->bss->symbol_name, "0x"))
		return NULL;
	return program->bss->symbol_name;
}

static int probe(struct pp_host *host)
{
	struct wake_bpf *self = host->state;
	int error;

	if (access("/sys/kernel/btf/vmlinux", F_OK))
		return host->refuse(host, "this kernel has no BTF",
				    "build it with CONFIG_DEBUG_INFO_BTF");
	if (pp_trace_init(&self->trace, host, name_function))
		return -1;
	self->snapshots = xcalloc(self->trace.cpus.end, sizeof(*self->snapshots));
	libbpf_set_print(NULL);
	error = load_program(self);
	if (error == -EINVAL)
		return host->refuse(host, "this kernel rejects the BPF program",
				    "use Linux 5.18 or later, with CONFIG_BPF_EVENTS");
	return error ? pp_refuse_errno(host, "cannot load BPF", -error) : 0;
}

static int attach_programs(struct wake_bpf *self)
{
	const __typeof__(self->program->progs) *programs = &self->program->progs;
	/* A typed program has no name here: it got its tracepoint when it was loaded. */
	const struct {
		const char *tracepoint;
		int fd;
		bool optional;
	} wanted[] = {
		{ NULL, programs->task_newtask.prog_fd, false },
		{ NULL, programs->task_rename.prog_fd, false },
		{ NULL, programs->sched_switch.prog_fd, false },
		{ NULL, programs->sched_waking.prog_fd, false },
		{ NULL, programs->sched_wakeup_new.prog_fd, false },
		{ NULL, programs->hrtimer.prog_fd, false },
		{ NULL, programs->timer.prog_fd, false },
		{ NULL, programs->work.prog_fd, false },
		{ "cpu_idle", programs->cpu_idle.prog_fd, false },
		{ "irq_handler_entry", programs->irq.prog_fd, false },
		{ "softirq_entry", programs->softirq.prog_fd, false },
		{ "irq_handler_exit", programs->leave.prog_fd, false },
		{ "softirq_exit", programs->leave.prog_fd, false },
		{ "hrtimer_expire_exit", programs->leave.prog_fd, false },
		{ "timer_expire_exit", programs->leave.prog_fd, false },
		{ "sched_wake_idle_without_ipi", programs->kick.prog_fd, true },
		{ "cgroup_attach_task", programs->cgroup_attach_task.prog_fd, true },
		{ "local_timer_entry", programs->vector_timer.prog_fd, true },
		{ "reschedule_entry", programs->vector_reschedule.prog_fd, true },
		{ "call_function_entry", programs->vector_call.prog_fd, true },
		{ "call_function_single_entry", programs->vector_call.prog_fd, true },
		{ "irq_work_entry", programs->vector_irq_work.prog_fd, true },
		{ "x86_platform_ipi_entry", programs->vector_platform.prog_fd, true },
		{ "thermal_apic_entry", programs->vector_thermal.prog_fd, true },
	};

	_Static_assert(ARRAY_SIZE(wanted) <= MAX_LINKS, "every link has a place");
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		int link = bpf_raw_tracepoint_open(wanted[i].tracepoint, wanted[i].fd);

		if (link >= 0)
			self->links[self->link_count++] = link;
		else if (errno != ENOENT || !wanted[i].optional)
			return -errno;
	}
	return 0;
}

static int start(struct pp_host *host)
{
	struct wake_bpf *self = host->state;
	int error = attach_programs(self);

	if (error)
		return pp_refuse_errno(host, "cannot attach BPF", -error);
	pp_for_each_cpu(cpu, &self->trace.cpus) {
		LIBBPF_OPTS(bpf_test_run_opts, run, .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu);

		/* ENXIO is a CPU that is offline. */
		if (bpf_prog_test_run_opts(self->program->progs.prime.prog_fd, &run) &&
		    errno != ENXIO)
			return pp_refuse_errno(host, "cannot run BPF on each CPU", errno);
	}
	if (host->watch(host, self->program->maps.messages.map_fd))
		return pp_refuse_errno(host, "cannot watch the BPF ring", errno);
	return 0;
}

/* Copies a CPU's state and the head that goes with it, without disturbing that CPU. */
static bool copy_state(const struct shared_cpu *cpu, struct snapshot *snapshot, uint64_t deadline)
{
	do {
		uint32_t before = __atomic_load_n(&cpu->reducer.sequence, __ATOMIC_ACQUIRE);

		snapshot->state = cpu->reducer;
		snapshot->head = __atomic_load_n(&cpu->head, __ATOMIC_ACQUIRE);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (before % 2 == 0 &&
		    before == __atomic_load_n(&cpu->reducer.sequence, __ATOMIC_RELAXED))
			return true;
	} while (now_ns() < deadline);
	return false;
}

static void drain_ring(struct wake_bpf *self, int cpu, uint32_t head)
{
	struct shared_cpu *ring = &self->cpus[cpu];
	const struct pp_event *cells = self->cells + (size_t)cpu * self->ring_cells;

	for (uint32_t tail = ring->tail; tail != head; tail++)
		pp_trace_event(&self->trace, cpu, &cells[tail & (self->ring_cells - 1)]);
	__atomic_store_n(&ring->tail, head, __ATOMIC_RELEASE);
}

static void drain(struct pp_host *host, const struct pp_moment *checkpoint)
{
	struct wake_bpf *self = host->state;
	uint32_t lost = self->program->bss->lost_messages;
	struct pp_cpus online;

	/* Heads first, then tasks, then events: each event's thread is described before it. */
	pp_for_each_cpu(cpu, &self->trace.cpus) {
		struct snapshot *snapshot = &self->snapshots[cpu];

		snapshot->valid = checkpoint && copy_state(&self->cpus[cpu], snapshot,
							   checkpoint->time + STATE_PATIENCE_NS);
		if (!snapshot->valid)
			snapshot->head = __atomic_load_n(&self->cpus[cpu].head, __ATOMIC_ACQUIRE);
	}
	ring_buffer__consume(self->messages);
	pp_for_each_cpu(cpu, &self->trace.cpus)
		drain_ring(self, cpu, self->snapshots[cpu].head);
	if (!checkpoint)
		return;

	pp_cpus_online(&online);
	pp_for_each_cpu(cpu, &self->trace.cpus)
		if (self->snapshots[cpu].valid)
			pp_trace_checkpoint(&self->trace, cpu, &self->snapshots[cpu].state,
					    pp_cpus_has(&online, cpu), checkpoint);
	pp_trace_lost(&self->trace, lost - self->lost_messages);
	self->lost_messages = lost;
}

static void stop(struct pp_host *host)
{
	struct wake_bpf *self = host->state;

	while (self->link_count)
		close(self->links[--self->link_count]);
	ring_buffer__free(self->messages);
	if (self->cpus)
		munmap(self->cpus, cpus_size(self));
	if (self->cells)
		munmap(self->cells, cells_size(self));
	wake_bpf_program__destroy(self->program);
	free(self->snapshots);
	pp_trace_release(&self->trace);
}

PP_PLUGIN(.name = "wake-bpf", .provides = "wakeups", .types = PP_COLLECT_SLEEP | PP_COLLECT_ENERGY | PP_COLLECT_HOTSPOTS,
	  .flags = PP_PLUGIN_EXCLUSIVE, .priority = 90, .state_size = sizeof(struct wake_bpf),
	  .probe = probe, .start = start, .drain = drain, .stop = stop);
