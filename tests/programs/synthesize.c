// SPDX-License-Identifier: GPL-2.0-only
/*
 * synthesize RESULT CPUS SECONDS SLEEPS: writes a result larger than a test could collect. It has
 * idle states, threads, marks and a package meter, and prints the totals that it put in.
 */
#include "record/result.h"
#include "record/writer.h"

#include <err.h>
#include <inttypes.h>
#include <powerprof/plugin.h>

#define ORIGIN (1000 * NS_PER_S)
#define TICK (100 * NS_PER_MS)
#define PROCESSES 40
#define THREADS_EACH 5
#define FIRST_TID 1000
#define IDLE_WATTS 5
#define BUSY_WATTS 10

static struct writer *writer;
static uint64_t total_sleeps, total_busy_ns;

#define ADD(...) writer_add(writer, &(struct pp_record){ __VA_ARGS__ })

static void describe(unsigned int cpus)
{
	static const char *const states[] = { "C1", "C3", "C6" };
	char name[16];

	ADD(PP_RECORD_INFO, .time = ORIGIN, .name = "types", .subject = "sleep,energy");
	ADD(PP_RECORD_INFO, .time = ORIGIN, .name = "interval_ns", .subject = "100000000");
	ADD(PP_RECORD_SOURCE, .time = ORIGIN, .source.state = PP_SOURCE_ACTIVE,
	    .name = "synthesize", .subject = "wakeups,energy,idle");
	ADD(PP_RECORD_COUNTER, .time = ORIGIN, .name = "package-0", .subject = "synthesize",
	    .counter = { .role = PP_ROLE_ENERGY,
			 .flags = PP_COUNTER_IN_TOTAL,
			 .scale_bits = double_to_bits(1e-9),
			 .coverage = PP_COVERS_PROCESSOR });
	ADD(PP_RECORD_SYMBOL, .time = ORIGIN, .symbol.id = 1, .name = "hrtimer_wakeup");
	ADD(PP_RECORD_IRQ, .time = ORIGIN, .irq.id = 30, .name = "eth0");
	ADD(PP_RECORD_TARGET, .time = ORIGIN, .target = { PP_TARGET_APP, FIRST_TID });
	for (unsigned int cpu = 0; cpu < cpus; cpu++) {
		ADD(PP_RECORD_CPU, cpu, .time = ORIGIN,
		    .topology = { cpu / 128 + 1, cpu / 2 + 1, cpu / 16 + 1 });
		for (size_t i = 0; i < ARRAY_SIZE(states); i++)
			ADD(PP_RECORD_IDLE_STATE, cpu, .time = ORIGIN, .idle_state.index = i,
			    .name = states[i]);
	}
	for (unsigned int i = 0; i < PROCESSES * THREADS_EACH; i++) {
		snprintf(name, sizeof(name), i % THREADS_EACH ? "worker-%u" : "service-%u", i);
		ADD(PP_RECORD_TASK, .time = ORIGIN, .name = name, .cgroup = "/",
		    .task = { FIRST_TID + i, i % THREADS_EACH ? 0 : PP_TASK_LEADER,
			      .pid = FIRST_TID + i - i % THREADS_EACH,
			      .local_tid = FIRST_TID + i });
	}
}

/* Fills a tick with sleeps, each followed by a run. Returns the time that the CPU was busy. */
static uint64_t fill_tick(unsigned int cpu, uint64_t from, uint64_t sleeps)
{
	uint64_t load = 5 + from / NS_PER_S * 7 % 60, busy = 0;

	for (uint64_t i = 0; i < sleeps; i++) {
		uint64_t start = from + TICK * i / sleeps, end = from + TICK * (i + 1) / sleeps;
		uint64_t run = 1 + (end - start) * (lrand48() % (2 * load)) / 150, draw = lrand48();
		uint64_t tid =
			FIRST_TID + (uint64_t)(drand48() * drand48() * PROCESSES * THREADS_EACH);
		bool by_irq = draw % 5 == 0;

		ADD(PP_RECORD_SLEEP, cpu, start, end - run,
		    .sleep = { .state = draw / 5 % 3,
			       .entry = by_irq ? PP_ENTRY_IRQ : PP_ENTRY_TIMER,
			       .tid = tid,
			       .origin = by_irq ? 0 : PP_ORIGIN_TIMER,
			       .origin_id = !by_irq,
			       .irq = by_irq ? 30 : 0 });
		ADD(PP_RECORD_RUN, cpu, end - run, end, .run = { PP_SPAN_WOKEN, tid });
		busy += run;
	}
	total_sleeps += sleeps;
	total_busy_ns += busy;
	return busy;
}

int main(int argc, char **argv)
{
	uint64_t ticks, sleeps, end;
	struct result result;
	unsigned int cpus;
	char *error;
	int fd;

	if (argc != 5)
		errx(2, "usage: synthesize RESULT CPUS SECONDS SLEEPS");
	cpus = strtoul(argv[2], NULL, 10);
	ticks = strtoull(argv[3], NULL, 10) * (NS_PER_S / TICK);
	sleeps = (strtoull(argv[4], NULL, 10) - 1) / MAX(ticks * cpus, 1) + 1;
	end = ORIGIN + ticks * TICK;
	fd = result_create(&result, argv[1], "sleep", getuid(), getgid(), &error);
	if (fd < 0)
		errx(1, "%s", error);
	writer = writer_new(fd);

	describe(cpus);
	ADD(PP_RECORD_EDGE, .time = ORIGIN, .edge.type = PP_EDGE_RESUME);
	for (uint64_t tick = 0, now = ORIGIN; tick < ticks; tick++, now += TICK) {
		uint64_t busy = 0;

		if (tick && tick % (ticks / 4 + 1) == 0)
			ADD(PP_RECORD_EDGE, .time = now, .edge.type = PP_EDGE_MARK);
		for (unsigned int cpu = 0; cpu < cpus; cpu++)
			busy += fill_tick(cpu, now, sleeps);
		ADD(PP_RECORD_SAMPLE, 0, now, now + TICK,
		    .sample.value = IDLE_WATTS * TICK + BUSY_WATTS * busy);
		if (now + TICK == end)
			ADD(PP_RECORD_EDGE, .time = end, .edge.type = PP_EDGE_STOP);
		if ((now + TICK) % NS_PER_S == 0)
			writer_flush(writer, now + TICK);
	}
	ADD(PP_RECORD_END, .time = end);
	writer_flush(writer, 0);
	printf("sleeps %" PRIu64 "\nbusy_ns %" PRIu64 "\n", total_sleeps, total_busy_ns);
	result_release(&result);
	return writer_close(writer) != 0;
}
