// SPDX-License-Identifier: GPL-2.0-only
/* Sleeps, their causes, task time and achieved states, from the apwr driver. */
#include "achieved.h"
#include "sdk/refuse.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

struct apwr {
	struct pp_rings rings;
	struct achieved achieved;
	int fd;
	struct apwr_info info;
	void *map;
	char *messages;
	struct apwr_symbol symbol;
};

static const char *name_function(struct pp_trace *trace, uint64_t address)
{
	struct apwr *self = container_of(trace, struct apwr, rings.trace);

	self->symbol.address = address;
	return ioctl(self->fd, APWR_NAME_SYMBOL, &self->symbol) ? NULL : self->symbol.name;
}

static uint32_t take_messages(struct pp_rings *rings)
{
	struct apwr *self = container_of(rings, struct apwr, rings);
	ssize_t length = read(self->fd, self->messages, MESSAGE_RING_BYTES);

	for (ssize_t at = 0; at < length;) {
		const struct task_message *task = (const void *)(self->messages + at);

		pp_rings_message(rings, task);
		at += task->cgroup == CGROUP_FOLLOWS ? sizeof(struct cgroup_message)
						     : sizeof(*task);
	}
	return ((const struct apwr_status *)self->map)->lost_messages;
}

static void on_achieved(struct pp_rings *rings, int cpu, const struct pp_event *event)
{
	achieved_emit(&container_of(rings, struct apwr, rings)->achieved, cpu,
		      &((const union apwr_cell *)event)->achieved);
}

static int refuse_open(struct pp_host *host, int error)
{
	if (error == EBUSY)
		return host->refuse(host, "another collection is using " APWR_DEVICE,
				    PP_OPTIONAL "wait for it to end");
	if (error != ENOENT)
		return pp_refuse_errno(host, "cannot open " APWR_DEVICE, error);
	if (!access("/sys/module/apwr", F_OK))
		return host->refuse(host, "the driver is loaded, but there is no " APWR_DEVICE,
				    PP_OPTIONAL "mount devtmpfs, or pass it into the container");
	return host->refuse(host, "the apwr driver is not loaded",
			    PP_OPTIONAL "build and load it as apwr(4) tells");
}

static int map_rings(struct apwr *self)
{
	const struct apwr_info *info = &self->info;
	char *map = mmap(NULL, info->map_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, self->fd, 0);

	if (map == MAP_FAILED)
		return -errno;
	self->map = map;
	self->messages = xreallocarray(NULL, MESSAGE_RING_BYTES, 1);
	self->rings.cpus = (void *)(map + info->rings_offset);
	self->rings.cells = (void *)(map + info->cells_offset);
	self->rings.ring_cells = info->ring_cells;
	self->rings.take_messages = take_messages;
	self->rings.own_event = on_achieved;
	pp_rings_begin(&self->rings);
	achieved_init(&self->achieved, &self->rings.trace, info,
		      (const void *)(map + info->readings_offset));
	return 0;
}

static int probe(struct pp_host *host)
{
	struct apwr *self = host->state;
	int error;

	self->fd = open(APWR_DEVICE, O_RDWR | O_CLOEXEC);
	if (self->fd < 0)
		return refuse_open(host, errno);
	if (ioctl(self->fd, APWR_GET_INFO, &self->info) || self->info.abi != APWR_ABI)
		return host->refuse(host, "the loaded apwr driver is of another version",
				    "build the one that came with this powerprof; see apwr(4)");
	if (pp_rings_init(&self->rings, host, name_function))
		return -1;
	if ((uint32_t)self->rings.trace.cpus.end > self->info.cpus)
		return host->refuse(host, PP_CPU_DIR " lists CPUs that the kernel does not have",
				    NULL);
	error = map_rings(self);
	return error ? pp_refuse_errno(host, "cannot map " APWR_DEVICE, -error) : 0;
}

static int start(struct pp_host *host)
{
	struct apwr *self = host->state;
	struct apwr_start request = { .abi = APWR_ABI, .registers = self->achieved.registers };

	if (ioctl(self->fd, APWR_START, &request) || host->watch(host, self->fd))
		return pp_refuse_errno(host, "cannot start the apwr driver", errno);
	return 0;
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	struct apwr *self = host->state;

	if (!self->achieved.registers)
		return;
	/* Only the edges wake the CPUs, which makes the totals exact. */
	if (moment->edge)
		ioctl(self->fd, APWR_READ_REGISTERS);
	achieved_sample(&self->achieved, moment);
}

static void drain(struct pp_host *host, const struct pp_moment *checkpoint)
{
	pp_rings_drain(&((struct apwr *)host->state)->rings, checkpoint);
}

static void stop(struct pp_host *host)
{
	struct apwr *self = host->state;

	if (self->map)
		munmap(self->map, self->info.map_bytes);
	close_descriptor(&self->fd);
	free(self->messages);
	achieved_release(&self->achieved);
	pp_rings_release(&self->rings);
}

PP_PLUGIN(.name = "apwr", .provides = "wakeups", .types = PP_COLLECT_SLEEP | PP_COLLECT_ENERGY,
	  .flags = PP_PLUGIN_EXCLUSIVE, .priority = 95, .state_size = sizeof(struct apwr),
	  .probe = probe, .start = start, .sample = sample, .drain = drain, .stop = stop);
