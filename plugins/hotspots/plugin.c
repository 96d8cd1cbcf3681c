// SPDX-License-Identifier: GPL-2.0-only
/* Code samples, and the stacks of sleeps: one plugin, as they share binaries and stacks. */
#include "hotspots.h"
#include "sdk/refuse.h"
#include "sdk/sysfs.h"
#include "sdk/trace.h"

#define DEFAULT_STACK_BYTES 16384
#define RING_BYTES (4UL << 20)
#define RING_BYTES_WITHOUT_STACKS (512UL << 10)

struct mmap_record {
	struct perf_event_header header;
	int32_t pid, tid;
	uint64_t start, length, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

struct comm_record {
	struct perf_event_header header;
	int32_t pid, tid;
	char name[];
};

struct task_record {
	struct perf_event_header header;
	int32_t pid, parent_pid, tid, parent_tid;
};

void hotspots_say(struct hotspots *self, enum pp_record_kind kind, const char *name,
		  const char *value)
{
	self->host->emit(self->host,
			 &(struct pp_record){ .kind = kind, .name = name, .subject = value });
}

/* "parent" is a thread that has just made it, or 0. */
static void describe_task(struct hotspots *self, uint64_t time, int pid, int tid, int parent,
			  const char *name)
{
	AUTO_FREE char *cgroup = NULL;

	if (!self->describes_tasks || tid <= 0)
		return;
	cgroup = pid == tid && !parent ? pp_cgroup_of(pid) : NULL;
	self->host->emit(self->host,
			 &(struct pp_record){ .kind = PP_RECORD_TASK,
					      .time = time,
					      .name = name,
					      .cgroup = cgroup,
					      .task = { .tid = tid,
							.local_tid = tid,
							.pid = pid,
							.parent = MAX(parent, 0),
							.flags = (pid == tid ? PP_TASK_LEADER : 0) |
								 (parent ? PP_TASK_BORN : 0) } });
}

/* Now, as a process that ends before its samples are read takes its mappings with it. */
static void survey_processes(struct hotspots *self, const char *pid_pattern)
{
	glob_t threads;

	pp_glob(&threads, "/proc/%s/task/[0-9]*", pid_pattern);
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		const char *folder = threads.gl_pathv[i];
		int pid = (int)strtol(folder + strlen("/proc/"), NULL, 10),
		    tid = (int)strtol(basename(folder), NULL, 10);
		AUTO_FREE char *name =
			self->describes_tasks ? pp_read_text("%s/comm", folder) : NULL;

		spaces_get(&self->stacks.spaces, pid, tid);
		describe_task(self, 0, pid, tid, 0, name);
	}
	globfree(&threads);
}

static void on_sample(struct hotspots *self, int cpu, const struct perf_event_header *record)
{
	struct sample sample;

	sample_parse(&sample, record);
	/* Thread 0 is the idle task, or outside our pid namespace. */
	if (wake_stacks_take(self, &sample) || sample.tid <= 0)
		return;
	self->host->emit(
		self->host,
		&(struct pp_record){
			.kind = PP_RECORD_CODE_SAMPLE,
			.cpu = cpu,
			.time = sample.time,
			.code_sample = { sample.tid, stacks_intern(&self->stacks, &sample) } });
}

static void on_mmap(struct hotspots *self, const struct mmap_record *record)
{
	struct spaces *spaces = &self->stacks.spaces;
	struct mapping like = { record->start, record->start + record->length, record->offset,
				.since = event_time(&record->header) + calendar_offset_ns() };
	const struct mapping *last;
	struct space *space;

	if (record->pid <= 0 || !record->length)
		return;
	space = spaces_get(spaces, record->pid, record->tid);
	last = last_at_most(space->mappings, space->count, sizeof(*last), like.end - 1);
	/* The same return addresses now mean other code. */
	if (last && last->end > like.start && last->binary->kind == PP_MODULE_FILE &&
	    last->binary->inode != record->inode)
		stack_cache_forget(self->cache);
	binary_resolve(spaces_map(spaces, space, like, record->path, record->inode), record->tid);
}

static void on_task(struct hotspots *self, const struct task_record *record)
{
	bool born = record->header.type == PERF_RECORD_FORK;

	if (born)
		describe_task(self, event_time(&record->header), record->pid, record->tid,
			      record->parent_tid ?: -1, NULL);
	if (record->pid == record->tid && born && record->pid != record->parent_pid)
		spaces_begin(&self->stacks.spaces, record->pid, record->parent_pid);
	else if (record->pid == record->tid && !born)
		spaces_end(&self->stacks.spaces, record->pid);
}

static void on_record(void *context, struct pp_ring *ring, const struct perf_event_header *record)
{
	const struct comm_record *comm = (const void *)record;
	struct hotspots *self = context;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		on_sample(self, (int)(ring - self->events.rings), record);
		break;
	case PERF_RECORD_MMAP2:
		on_mmap(self, (const void *)record);
		self->storm.mapped = true;
		break;
	case PERF_RECORD_COMM:
		if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
			spaces_begin(&self->stacks.spaces, comm->pid, 0);
		describe_task(self, event_time(record), comm->pid, comm->tid, 0, comm->name);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		on_task(self, (const void *)record);
		self->storm.births_and_exits++;
		break;
	case PERF_RECORD_LOST:
		self->host->emit(self->host,
				 &(struct pp_record){
					 .kind = PP_RECORD_LOST,
					 .lost.count = ((const struct pp_lost *)record)->count });
		wake_stacks_forget(self, event_time(record));
		break;
	case PERF_RECORD_THROTTLE:
		if (!self->throttled)
			hotspots_say(self, PP_RECORD_NOTE,
				     "The kernel throttled sampling "
				     "(kernel.perf_event_max_sample_rate), so "
				     "samples are missing. Use a longer -knob sampling-interval.",
				     NULL);
		self->throttled = true;
		break;
	default:
		break;
	}
}

static int probe(struct pp_host *host)
{
	struct hotspots *self = host->state;
	const char *wanted = host->knob(host, "enable-stack-collection"),
		   *size = host->knob(host, "stack-size");
	bool asked = wanted ? streq(wanted, "true")
			    : streq(host->knob(host, "collection-detail"), "stack-sampling");
	bool samples = host->types & PP_COLLECT_HOTSPOTS, traced = host->provided(host, "wakeups");
	bool sleeps = asked && traced && (host->types & PP_COLLECT_SLEEP);
	int error;

	if (!samples && !sleeps)
		return PP_NOT_NEEDED;
	self->host = self->stacks.host = host;
	self->describes_tasks = !traced;
	self->stacks.unwinds = !streq(wanted, "false");
	self->stack_bytes = size ? strtoul(size, NULL, 10) / sizeof(uint64_t) * sizeof(uint64_t)
				 : DEFAULT_STACK_BYTES;
	error = events_init(&self->events, host,
			    self->stacks.unwinds ? RING_BYTES : RING_BYTES_WITHOUT_STACKS);
	if (error)
		return pp_refuse_errno(host, "cannot sample with perf", -error);
	if (!self->stacks.unwinds)
		hotspots_say(self, PP_RECORD_INFO, "no_stacks", "1");
	if ((samples && sampling_add(self)) || (sleeps && wake_stacks_add(self)))
		return -1;
	/* The stacks of new threads come at no set rate. */
	if (sleeps)
		self->storm.samples_wait_ns = 0;
	return 0;
}

static int start(struct pp_host *host)
{
	struct hotspots *self = host->state;
	int error = storm_init(&self->storm, host) ?: events_enable(&self->events);

	if (error)
		return pp_refuse_errno(host, "cannot enable perf events", -error);
	for (size_t i = 0; i < host->app_pid_count; i++) {
		AUTO_FREE char *pid = xasprintf("%d", host->app_pids[i]);

		survey_processes(self, pid);
	}
	if (!host->app_pid_count)
		survey_processes(self, "[0-9]*");
	return 0;
}

static void drain(struct pp_host *host, const struct pp_moment *checkpoint)
{
	struct hotspots *self = host->state;
	const struct pp_merge merge = { event_time, on_record, self };

	/* Past the checkpoint too: a mapping that is left behind would never signal again. */
	pp_rings_merge(self->events.rings, 2 * self->events.cpus.end, now_ns(), &merge);
	if (checkpoint && events_reveal_losses(&self->events))
		pp_rings_merge(self->events.rings, 2 * self->events.cpus.end, now_ns(), &merge);
	storm_follow(&self->storm, &self->events);
	if (checkpoint && checkpoint->edge)
		binaries_keep(self->stacks.spaces.binaries, host);
}

static void stop(struct pp_host *host)
{
	struct hotspots *self = host->state;

	wake_stacks_release(self);
	events_release(&self->events);
	stacks_release(&self->stacks);
	storm_release(&self->storm);
}

PP_PLUGIN(.name = "hotspots", .provides = "hotspots,stacks",
	  .types = PP_COLLECT_HOTSPOTS | PP_COLLECT_SLEEP, .priority = 30,
	  .state_size = sizeof(struct hotspots), .probe = probe, .start = start, .drain = drain,
	  .stop = stop);
