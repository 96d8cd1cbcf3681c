// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sleeps, their causes and task time, reduced in the kernel by BPF.
 *
 * The skeleton is libbpf's light one, which has the kernel do the CO-RE relocations. The ordinary
 * one reads all of the kernel's BTF into this process, and that alone doubles its memory.
 */
#include "sdk/light_skeleton.h"
#include "sdk/refuse.h"
#include "sdk/rings.h"

#include "wake.skel.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define MAX_LINKS 32

struct wake_bpf {
	struct pp_rings rings;
	struct wake_program *program;
	struct ring_buffer *messages;
	int links[MAX_LINKS];
	int link_count;
};

static size_t cpus_size(const struct wake_bpf *self)
{
	return self->rings.trace.cpus.end * sizeof(*self->rings.cpus);
}

static size_t cells_size(const struct wake_bpf *self)
{
	return (size_t)self->rings.trace.cpus.end * self->rings.ring_cells *
	       sizeof(*self->rings.cells);
}

static int on_message(void *context, void *data, size_t size)
{
	if (size >= sizeof(struct task_message))
		pp_rings_message(context, data);
	return 0;
}

static uint32_t take_messages(struct pp_rings *rings)
{
	struct wake_bpf *self = container_of(rings, struct wake_bpf, rings);

	ring_buffer__consume(self->messages);
	return self->program->bss->lost_messages;
}

static int load_program(struct wake_bpf *self)
{
	struct stat pid_namespace;
	int error;

	if (stat("/proc/self/ns/pid", &pid_namespace))
		return -errno;
	self->program = wake_program__open();
	if (!self->program)
		return -ENOMEM;

	self->rings.ring_cells = ring_cells_for(self->rings.trace.cpus.end);
	self->program->rodata->ring_cells = self->rings.ring_cells;
	self->program->rodata->pid_namespace = (uint32_t)pid_namespace.st_ino;
	self->program->maps.cpus.max_entries = self->rings.trace.cpus.end;
	self->program->maps.cells.max_entries = self->rings.trace.cpus.end * self->rings.ring_cells;
	error = wake_program__load(self->program);
	if (error)
		return error;

	self->rings.cpus = bpf_array_map(self->program->maps.cpus.map_fd, cpus_size(self));
	self->rings.cells = bpf_array_map(self->program->maps.cells.map_fd, cells_size(self));
	self->messages = ring_buffer__new(self->program->maps.messages.map_fd, on_message,
					  &self->rings, NULL);
	if (!self->rings.cpus || !self->rings.cells || !self->messages)
		return -errno;
	for (int cpu = 0; cpu < self->rings.trace.cpus.end; cpu++)
		self->rings.cpus[cpu].first_cell = cpu * self->rings.ring_cells;
	pp_rings_begin(&self->rings);
	return 0;
}

static const char *name_function(struct pp_trace *trace, uint64_t address)
{
	struct wake_program *program = container_of(trace, struct wake_bpf, rings.trace)->program;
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
	if (pp_rings_init(&self->rings, host, name_function))
		return -1;
	self->rings.take_messages = take_messages;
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
	pp_for_each_cpu(cpu, &self->rings.trace.cpus) {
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

static void drain(struct pp_host *host, const struct pp_moment *checkpoint)
{
	pp_rings_drain(&((struct wake_bpf *)host->state)->rings, checkpoint);
}

static void stop(struct pp_host *host)
{
	struct wake_bpf *self = host->state;

	while (self->link_count)
		close(self->links[--self->link_count]);
	ring_buffer__free(self->messages);
	if (self->rings.cpus)
		munmap(self->rings.cpus, cpus_size(self));
	if (self->rings.cells)
		munmap(self->rings.cells, cells_size(self));
	wake_program__destroy(self->program);
	pp_rings_release(&self->rings);
}

PP_PLUGIN(.name = "wake-bpf", .provides = "wakeups",
	  .types = PP_COLLECT_SLEEP | PP_COLLECT_ENERGY | PP_COLLECT_HOTSPOTS,
	  .flags = PP_PLUGIN_EXCLUSIVE, .priority = 90, .state_size = sizeof(struct wake_bpf),
	  .probe = probe, .start = start, .drain = drain, .stop = stop);
