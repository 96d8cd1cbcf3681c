// SPDX-License-Identifier: GPL-2.0-only
/*
 * churn RESULT SECONDS: writes the result of a build server. Every second brings new processes,
 * names, stacks, marks and incidents, so that work which multiplies two of those shows.
 */
#include "record/result.h"
#include "record/writer.h"

#include <err.h>
#include <powerprof/plugin.h>

#define ORIGIN (1000 * NS_PER_S)
#define CPUS 4
#define JOB_NS (100 * NS_PER_MS)
#define PARENT 100
#define FIRST_PID 300
#define PIDS 32000
#define SITES 2000

static struct writer *writer;

#define ADD(...) writer_add(writer, &(struct pp_record){ __VA_ARGS__ })

static void describe(void)
{
	static const char *const infos[][2] = { { "types", "all" },
						{ "interval_ns", "1000000000" },
						{ "sampling", "timer" },
						{ "sampling_ns", "1000000" },
						{ "wake_stacks", "all" } };

	for (size_t i = 0; i < ARRAY_SIZE(infos); i++)
		ADD(PP_RECORD_INFO, .time = ORIGIN, .name = infos[i][0], .subject = infos[i][1]);
	ADD(PP_RECORD_SOURCE, .time = ORIGIN, .source.state = PP_SOURCE_ACTIVE, .name = "churn",
	    .subject = "wakeups,energy,idle,frequency,hotspots,stacks,devices");
	ADD(PP_RECORD_COUNTER, .time = ORIGIN, .name = "package-0", .subject = "churn",
	    .counter = { .role = PP_ROLE_ENERGY,
			 .flags = PP_COUNTER_IN_TOTAL,
			 .scale_bits = double_to_bits(1e-3),
			 .coverage = PP_COVERS_PROCESSOR });
	ADD(PP_RECORD_SYMBOL, .time = ORIGIN, .symbol.id = 1, .name = "hrtimer_wakeup");
	ADD(PP_RECORD_TARGET, .time = ORIGIN, .target = { PP_TARGET_APP, PARENT });
	ADD(PP_RECORD_TASK, .time = ORIGIN, .name = "make", .cgroup = "/",
	    .task = { PARENT, PP_TASK_LEADER, .pid = PARENT, .local_tid = PARENT });
	for (unsigned int cpu = 0; cpu < CPUS; cpu++) {
		ADD(PP_RECORD_CPU, cpu, .time = ORIGIN, .topology = { 1, cpu + 1, 1 });
		ADD(PP_RECORD_IDLE_STATE, cpu, .time = ORIGIN, .name = "C1");
	}
	for (unsigned int site = 1; site <= SITES; site++) {
		AUTO_FREE char *name = xasprintf("function_%u", site);

		ADD(PP_RECORD_SITE, .time = ORIGIN, .site.id = site, .name = name);
	}
}

/* A process is born, and wakes its CPU twice: by a timer, and woken by its parent. */
static void add_job(unsigned int cpu, uint64_t from, uint64_t serial)
{
	AUTO_FREE char *name = xasprintf("job-%lu", (unsigned long)serial / 10);
	AUTO_FREE char *cgroup = xasprintf("/system.slice/%s.scope", name);
	uint64_t pid = FIRST_PID + serial % PIDS;

	ADD(PP_RECORD_TASK, .time = from, .name = name, .cgroup = cgroup,
	    .task = { pid, PP_TASK_BORN | PP_TASK_LEADER, PARENT, pid, pid });
	ADD(PP_RECORD_STACK, .time = from, .stack = { serial, serial / 8, 1 + lrand48() % SITES });
	ADD(PP_RECORD_STACK_USE, .time = from,
	    .stack_use = { pid, PP_STACK_SLEPT, serial, NS_PER_MS });
	for (int half = 0; half < 2; half++, from += JOB_NS / 2) {
		uint64_t to = from + JOB_NS / 2, woken = to - (1 + lrand48() % 40) * NS_PER_MS;

		ADD(PP_RECORD_SLEEP, cpu, from, woken,
		    .sleep = { .entry = half ? PP_ENTRY_RESCHEDULE : PP_ENTRY_TIMER,
			       .tid = pid,
			       .origin = half ? PP_ORIGIN_TASK : PP_ORIGIN_TIMER,
			       .origin_id = half ? PARENT : 1 });
		ADD(PP_RECORD_CODE_SAMPLE, cpu, .time = woken, .code_sample = { pid, serial });
		ADD(PP_RECORD_RUN, cpu, woken, to,
		    .run = { PP_SPAN_WOKEN | (half ? PP_SPAN_EXITED : 0), pid });
	}
	ADD(PP_RECORD_FREQUENCY, cpu, from - JOB_NS, from,
	    .frequency.khz = 800000 + lrand48() % 30 * 100000);
}

static void add_incidents(uint64_t second, uint64_t end)
{
	AUTO_FREE char *name = xasprintf("step-%lu", (unsigned long)second);

	ADD(PP_RECORD_EDGE, .time = end, .edge.type = PP_EDGE_MARK, .name = name);
	ADD(PP_RECORD_SETTING, .time = end, .name = "cpu_latency_us", .subject = name + 5);
	ADD(PP_RECORD_WAKELOCK, .time = end, .wakelock.id = second, .name = name);
	ADD(PP_RECORD_WAKELOCK_USE, 0, end - NS_PER_S, end, .wakelock_use = { second, 5, 1 });
	ADD(PP_RECORD_DEVICE, .time = end, .device.id = second, .name = name, .control = "auto");
	ADD(PP_RECORD_DEVICE_USE, 0, end - NS_PER_S, end, .device_use = { second, { 900, 100 } });
	if (second % 10)
		return;
	ADD(PP_RECORD_SUSPEND, .time = end, .suspend.length_ns = NS_PER_S);
	ADD(PP_RECORD_SUSPEND_CYCLE, .time = end, .suspend_cycle = { 1, NS_PER_S }, .name = "mem");
}

int main(int argc, char **argv)
{
	uint64_t seconds, now = ORIGIN, serial = 0;
	struct result result;
	char *error;
	int fd;

	if (argc != 3)
		errx(2, "usage: churn RESULT SECONDS");
	seconds = strtoull(argv[2], NULL, 10);
	fd = result_create(&result, argv[1], "all", getuid(), getgid(), &error);
	if (fd < 0)
		errx(1, "%s", error);
	writer = writer_new(fd);

	describe();
	ADD(PP_RECORD_EDGE, .time = now, .edge.type = PP_EDGE_RESUME);
	for (uint64_t second = 1; second <= seconds; second++) {
		for (; now < ORIGIN + second * NS_PER_S; now += JOB_NS) {
			for (unsigned int cpu = 0; cpu < CPUS; cpu++)
				add_job(cpu, now, ++serial);
			ADD(PP_RECORD_SAMPLE, 0, now, now + JOB_NS,
			    .sample.value = 2000 + lrand48() % 500);
		}
		if (second < seconds)
			add_incidents(second, now);
		else
			ADD(PP_RECORD_EDGE, .time = now, .edge.type = PP_EDGE_STOP);
		writer_flush(writer, now);
	}
	ADD(PP_RECORD_END, .time = now);
	writer_flush(writer, 0);
	result_release(&result);
	return writer_close(writer) != 0;
}
