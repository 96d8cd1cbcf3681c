// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/tracepoints.h"

#include "sdk/base.h"
#include "sdk/perf_ring.h"
#include "sdk/refuse.h"
#include "sdk/tracefs.h"

#include <errno.h>
#include <sys/ioctl.h>

struct sample {
	struct perf_event_header header;
	int32_t pid, tid;
	uint64_t time;
	uint32_t size;
	char raw[];
};

struct traced_cpu {
	int number;
	int *fds; /* one per layout; the first leads the group and owns the ring */
	size_t fd_count;
	struct pp_ring *ring;
	bool unplugged; /* the kernel drops a CPU's events for good when it goes offline */
};

struct pp_tracer {
	struct pp_host *host;
	struct pp_tracer_config config;
	struct pp_layout *layouts;
	size_t layout_count;
	struct pp_cpus online;
	struct traced_cpu *cpus;
	struct pp_ring *rings;
	int cpu_count;
};

/* Shows a CPU that went offline and came back between two looks at the online list. */
static const struct pp_tracepoint hotplug = { "cpuhp/cpuhp_exit", .fields = { "cpu" } };

static void close_cpu(struct traced_cpu *cpu)
{
	pp_ring_unmap(cpu->ring);
	while (cpu->fd_count)
		close(cpu->fds[--cpu->fd_count]);
	cpu->unplugged = false;
}

static int open_event(struct pp_tracer *tracer, struct traced_cpu *cpu, uint16_t id)
{
	int leader = cpu->fd_count ? cpu->fds[0] : -1;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = id,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
		.disabled = leader < 0,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = tracer->config.ring_bytes / 4,
	};
	int fd = pp_perf_open(&attr, cpu->number, leader);

	if (fd < 0)
		return fd;
	cpu->fds[cpu->fd_count++] = fd;
	if (leader < 0)
		return pp_ring_map(cpu->ring, fd, tracer->config.ring_bytes);
	return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, leader) ? -errno : 0;
}

static int open_cpu(struct pp_tracer *tracer, struct traced_cpu *cpu)
{
	int error = 0;

	for (size_t i = 0; i < tracer->layout_count && !error; i++)
		error = open_event(tracer, cpu, tracer->layouts[i].id);
	if (error)
		close_cpu(cpu);
	return error;
}

static int enable_cpu(struct pp_tracer *tracer, struct traced_cpu *cpu)
{
	uint64_t count;

	if (tracer->host->watch(tracer->host, cpu->fds[0]) ||
	    ioctl(cpu->fds[0], PERF_EVENT_IOC_ENABLE, 0))
		return -errno;
	if (tracer->config.began)
		tracer->config.began(tracer->config.context, cpu->number, now_ns());
	/* A read interrupts the CPU, whose first hit then shows what it is doing. */
	return read(cpu->fds[0], &count, sizeof(count)) < 0 ? -errno : 0;
}

static int read_layouts(struct pp_tracer *tracer)
{
	AUTO_CLOSE int tracefs = pp_tracefs_open();

	if (tracefs == -ENOSYS)
		return tracer->host->refuse(tracer->host, "tracefs is not mounted",
					    "mount -t tracefs tracefs /sys/kernel/tracing");
	if (tracefs < 0)
		return pp_refuse_errno(tracer->host, "cannot open tracefs", -tracefs);

	tracer->layouts = xcalloc(tracer->config.count + 1, sizeof(*tracer->layouts));
	for (size_t i = 0; i <= tracer->config.count; i++) {
		const struct pp_tracepoint *tracepoint =
			i < tracer->config.count ? &tracer->config.tracepoints[i] : &hotplug;
		int error =
			pp_layout_read(&tracer->layouts[tracer->layout_count], tracefs, tracepoint);

		if (!error) {
			tracer->layout_count++;
		} else if (tracepoint->required) {
			AUTO_FREE char *what = xasprintf("tracepoint %s", tracepoint->name);

			return pp_refuse_errno(tracer->host, what, -error);
		}
	}
	return 0;
}

static int open_cpus(struct pp_tracer *tracer)
{
	struct pp_cpus present;

	pp_cpus_present(&present);
	pp_cpus_online(&tracer->online);
	tracer->cpus = xcalloc(present.end, sizeof(*tracer->cpus));
	tracer->rings = xcalloc(present.end, sizeof(*tracer->rings));
	while (tracer->cpu_count < present.end) {
		struct traced_cpu *cpu = &tracer->cpus[tracer->cpu_count];
		int error = 0;

		cpu->number = tracer->cpu_count++;
		cpu->ring = &tracer->rings[cpu->number];
		cpu->fds = xcalloc(tracer->layout_count, sizeof(*cpu->fds));
		if (pp_cpus_has(&tracer->online, cpu->number))
			error = open_cpu(tracer, cpu);
		if (error)
			return pp_refuse_errno(tracer->host, "cannot trace with perf", -error);
	}
	return 0;
}

struct pp_tracer *pp_tracer_new(struct pp_host *host, const struct pp_tracer_config *config)
{
	struct pp_tracer *tracer = xcalloc(1, sizeof(*tracer));

	tracer->host = host;
	tracer->config = *config;
	if (!read_layouts(tracer) && !open_cpus(tracer))
		return tracer;
	pp_tracer_free(tracer);
	return NULL;
}

int pp_tracer_start(struct pp_tracer *tracer)
{
	for (int i = 0; i < tracer->cpu_count; i++) {
		int error = tracer->cpus[i].fd_count ? enable_cpu(tracer, &tracer->cpus[i]) : 0;

		if (error)
			return pp_refuse_errno(tracer->host, "cannot enable perf events", -error);
	}
	return 0;
}

static void dispatch(struct pp_tracer *tracer, int cpu, const struct sample *sample)
{
	struct pp_hit hit = { .cpu = cpu,
			      .time = tracer->rings[cpu].next_time,
			      .local_pid = sample->pid,
			      .local_tid = sample->tid };

	if (!pp_layouts_decode(tracer->layouts, tracer->layout_count, sample->raw, sample->size,
			       &hit))
		return;
	if (hit.tracepoint != &hotplug)
		hit.tracepoint->handle(tracer->config.context, &hit);
	else if (hit.number[0] < (uint64_t)tracer->cpu_count)
		tracer->cpus[hit.number[0]].unplugged = true;
}

static uint64_t time_of(const struct perf_event_header *record)
{
	return record->type == PERF_RECORD_SAMPLE ? ((const struct sample *)record)->time : 0;
}

static void handle(void *context, struct pp_ring *ring, const struct perf_event_header *record)
{
	struct pp_tracer *tracer = context;
	int cpu = (int)(ring - tracer->rings);

	if (record->type == PERF_RECORD_SAMPLE)
		dispatch(tracer, cpu, (const struct sample *)record);
	else if (record->type == PERF_RECORD_LOST)
		tracer->config.interrupted(tracer->config.context, cpu,
					   ((const struct pp_lost *)record)->count);
}

static void merge_rings(struct pp_tracer *tracer, uint64_t horizon)
{
	pp_rings_merge(tracer->rings, tracer->cpu_count, horizon,
		       &(struct pp_merge){ time_of, handle, tracer });
	/* The kernel reports a loss only with the next hit, which a checkpoint cannot wait for. */
	for (int cpu = 0; cpu < tracer->cpu_count; cpu++)
		if (tracer->rings[cpu].overflowed &&
		    tracer->rings[cpu].tail == tracer->rings[cpu].head)
			tracer->config.interrupted(tracer->config.context, cpu, 0);
}

static bool reveal_losses(struct pp_tracer *tracer)
{
	const struct perf_event_attr like = { .use_clockid = 1, .clockid = CLOCK_MONOTONIC };
	bool any = false;

	for (int i = 0; i < tracer->cpu_count; i++)
		any |= pp_ring_reveal_losses(&tracer->rings[i], tracer->cpus[i].fds[0], i, like);
	return any;
}

static void follow_hotplug(struct pp_tracer *tracer)
{
	pp_cpus_online(&tracer->online);
	for (int i = 0; i < tracer->cpu_count; i++) {
		struct traced_cpu *cpu = &tracer->cpus[i];
		bool online = pp_cpus_has(&tracer->online, i);

		if (cpu->fd_count && (cpu->unplugged || !online)) {
			tracer->config.interrupted(tracer->config.context, i, 0);
			close_cpu(cpu);
		}
		if (online && !cpu->fd_count && !open_cpu(tracer, cpu) && enable_cpu(tracer, cpu))
			close_cpu(cpu);
	}
}

void pp_tracer_drain(struct pp_tracer *tracer, const struct pp_moment *checkpoint)
{
	merge_rings(tracer, checkpoint ? checkpoint->time : now_ns());
	if (checkpoint && reveal_losses(tracer))
		merge_rings(tracer, checkpoint->time);
	if (checkpoint)
		follow_hotplug(tracer);
}

const struct pp_cpus *pp_tracer_online(const struct pp_tracer *tracer)
{
	return &tracer->online;
}

void pp_tracer_free(struct pp_tracer *tracer)
{
	if (!tracer)
		return;
	for (int i = 0; i < tracer->cpu_count; i++) {
		close_cpu(&tracer->cpus[i]);
		free(tracer->cpus[i].fds);
	}
	free(tracer->cpus);
	free(tracer->rings);
	free(tracer->layouts);
	free(tracer);
}
