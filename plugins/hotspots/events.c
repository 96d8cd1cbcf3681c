// SPDX-License-Identifier: GPL-2.0-only
#include "events.h"

#include "sdk/sysfs.h"

#include <errno.h>
#include <sys/ioctl.h>

#define SIDE_RING_BYTES (128 * 1024UL)
#define SMALLEST_RING (64 * 1024UL)
/* The registers, and the kernel's 127 frames. */
#define REST_OF_SAMPLE 1400
/* As a watermark, every mapping passes it, and only every second fork or exit interrupts the app.
 */
#define SMALLEST_MAPPING_RECORD 96

/* The same for every event, so that they can share rings. Other records end in the tid and time. */
static struct perf_event_attr with_layout(struct perf_event_attr attr)
{
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			   PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW;
	if (unwind_register_mask())
		attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr.sample_regs_user = unwind_register_mask();
	attr.sample_id_all = attr.exclude_callchain_user = attr.disabled = attr.use_clockid = 1;
	attr.exclude_callchain_kernel |= attr.exclude_kernel;
	attr.clockid = CLOCK_MONOTONIC;
	return attr;
}

static struct perf_event_attr dummy(void)
{
	return with_layout((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						     .config = PERF_COUNT_SW_DUMMY,
						     .exclude_kernel = 1,
						     .exclude_hv = 1 });
}

/* On an event of our own, so that it outlives the app. A "watermark" of 0 is a quarter. */
static int open_ring(struct events *events, int index, int cpu, size_t bytes, uint32_t watermark)
{
	int error = -EPERM;

	/* An ordinary user may lock only so much memory. */
	for (; error == -EPERM && bytes >= SMALLEST_RING; bytes /= 2) {
		struct perf_event_attr attr = dummy();

		attr.watermark = 1;
		attr.wakeup_watermark = watermark ?: bytes / 4;
		close_descriptor(&events->ring_fds[index]);
		events->ring_fds[index] = pp_perf_open_task(&attr, 0, cpu, -1);
		error = MIN(events->ring_fds[index], 0)
				?: pp_ring_map(&events->rings[index], events->ring_fds[index],
					       bytes);
	}
	return error;
}

/* Takes over "fd". Returns it, or a negative errno. */
static int direct_to_ring(struct events *events, int fd, int ring, const char *filter)
{
	if (fd < 0)
		return fd;
	*APPEND(events->fds, events->fd_count) = fd;
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, events->ring_fds[ring]) ||
	    (filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter)))
		return -errno;
	return fd;
}

static int open_on_targets(struct events *events, struct perf_event_attr attr, int cpu, int ring,
			   const char *filter)
{
	for (size_t i = 0; i < events->tid_count; i++) {
		int fd;

		attr.inherit = events->tids[i] > 0;
		fd = direct_to_ring(events, pp_perf_open_task(&attr, events->tids[i], cpu, -1),
				    ring, filter);
		if (fd < 0 && fd != -ESRCH)
			return fd;
	}
	return 0;
}

static void list_threads(struct events *events)
{
	const struct pp_host *host = events->host;

	for (size_t i = 0; i < host->app_pid_count; i++) {
		glob_t tasks;

		pp_glob(&tasks, "/proc/%d/task/[0-9]*", host->app_pids[i]);
		for (size_t k = 0; k < tasks.gl_pathc; k++)
			*APPEND(events->tids, events->tid_count) =
				(int)strtol(basename(tasks.gl_pathv[k]), NULL, 10);
		globfree(&tasks);
	}
	if (!host->app_pid_count)
		*APPEND(events->tids, events->tid_count) = -1;
}

int events_init(struct events *events, struct pp_host *host, size_t ring_bytes)
{
	struct perf_event_attr side = dummy();
	int error = 0, end;

	events->host = host;
	pp_cpus_online(&events->cpus);
	end = events->cpus.end;
	events->rings = xcalloc(2 * end, sizeof(*events->rings));
	events->ring_fds = xcalloc(2 * end, sizeof(int));
	memset(events->ring_fds, -1, 2 * end * sizeof(int));
	list_threads(events);

	/* These wake the reader at once: a library must be opened before it can be deleted. */
	side.mmap = side.mmap2 = side.comm = side.comm_exec = side.task = 1;
	pp_for_each_cpu(cpu, &events->cpus)
		error = error ?: open_ring(events, end + cpu, cpu, SIDE_RING_BYTES, SMALLEST_MAPPING_RECORD) ?:
			open_on_targets(events, side, cpu, end + cpu, NULL);
	pp_for_each_cpu(cpu, &events->cpus)
		error = error ?: open_ring(events, cpu, cpu, ring_bytes, 0);
	return error;
}

int events_add(struct events *events, struct perf_event_attr attr, uint32_t stack_bytes,
	       const struct pp_cpus *cpus, const char *filter)
{
	size_t before = events->fd_count;
	int error = 0;

	attr = with_layout(attr);
	attr.sample_stack_user = stack_bytes;
	pp_for_each_cpu(cpu, &events->cpus)
		if (!error && (!cpus || pp_cpus_has(cpus, cpu)))
			error = open_on_targets(events, attr, cpu, cpu, filter);
	if (error)
		events_truncate(events, before);
	return error;
}

int events_add_bpf_output(struct events *events, int cpu, uint32_t stack_bytes)
{
	struct perf_event_attr attr =
		with_layout((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						      .config = PERF_COUNT_SW_BPF_OUTPUT,
						      .sample_period = 1,
						      .sample_stack_user = stack_bytes,
						      .exclude_callchain_kernel = 1 });

	attr.disabled = 0;
	return direct_to_ring(events, pp_perf_open(&attr, cpu, -1), cpu, NULL);
}

void events_truncate(struct events *events, size_t count)
{
	while (events->fd_count > count)
		close(events->fds[--events->fd_count]);
}

int events_listen(struct events *events, bool listens, bool also_to_samples)
{
	int error = 0;

	for (int i = also_to_samples ? 0 : events->cpus.end; i < 2 * events->cpus.end; i++) {
		if (events->ring_fds[i] < 0)
			continue;
		if (!listens)
			events->host->unwatch(events->host, events->ring_fds[i]);
		else if (events->host->watch(events->host, events->ring_fds[i]))
			error = error ?: -errno;
	}
	return error;
}

int events_enable(struct events *events)
{
	int error = events_listen(events, true, true);

	for (size_t i = 0; !error && i < events->fd_count; i++)
		if (ioctl(events->fds[i], PERF_EVENT_IOC_ENABLE, 0))
			error = -errno;
	return error;
}

size_t events_room(const struct events *events, uint32_t stack_bytes)
{
	size_t bytes = SIZE_MAX;

	pp_for_each_cpu(cpu, &events->cpus)
		bytes = MIN(bytes, events->rings[cpu].size);
	return bytes / (stack_bytes + REST_OF_SAMPLE);
}

bool events_reveal_losses(struct events *events)
{
	bool any = false;

	for (int i = 0; i < 2 * events->cpus.end; i++)
		any |= pp_ring_reveal_losses(&events->rings[i], events->ring_fds[i],
					     i % events->cpus.end, dummy());
	return any;
}

void events_release(struct events *events)
{
	events_truncate(events, 0);
	for (int i = 0; i < 2 * events->cpus.end; i++) {
		pp_ring_unmap(&events->rings[i]);
		close_descriptor(&events->ring_fds[i]);
	}
	free(events->rings);
	free(events->ring_fds);
	free(events->fds);
	free(events->tids);
}

uint64_t event_time(const struct perf_event_header *record)
{
	const uint64_t *words = (const uint64_t *)record;

	return words[record->type == PERF_RECORD_SAMPLE ? 3 : record->size / sizeof(*words) - 1];
}

void sample_parse(struct sample *sample, const struct perf_event_header *record)
{
	const uint64_t *word = (const uint64_t *)(record + 1);

	*sample = (struct sample){ .ip = word[0],
				   .time = word[2],
				   .kernel_depth = word[3],
				   .kernel_chain = word + 4,
				   .in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) !=
						PERF_RECORD_MISC_USER };
	memcpy(&sample->pid, &word[1], sizeof(sample->pid));
	memcpy(&sample->tid, (const char *)&word[1] + sizeof(sample->pid), sizeof(sample->tid));
	word += 4 + sample->kernel_depth;
	memcpy(&sample->raw_size, word, sizeof(sample->raw_size));
	sample->raw = (const char *)word + sizeof(sample->raw_size);
	word += (sizeof(sample->raw_size) + sample->raw_size) / sizeof(*word);
	if (!unwind_register_mask() || !*word)
		return;
	sample->abi = *word++;
	sample->registers = word;
	word += __builtin_popcountll(unwind_register_mask());
	sample->stack = word + 1;
	/* The room that was set aside, and after it how much of that was filled. */
	sample->stack_size = *word ? word[1 + *word / sizeof(*word)] : 0;
}
