// SPDX-License-Identifier: GPL-2.0-only
/*
 * Workloads with known behaviour, for the tests and the benchmark. Each prints what it did, as
 * lines of "name count", from its own bookkeeping.
 */
#include "sdk/base.h"

#include <err.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

static long argument(char **argv, int index)
{
	return strtol(argv[index], NULL, 10);
}

static struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };
}

static void sleep_ns(uint64_t ns)
{
	struct timespec length = timespec_of(ns);

	nanosleep(&length, NULL);
}

static void spin_until(clockid_t clock, uint64_t end)
{
	while (clock_ns(clock) < end)
		for (volatile int i = 0; i < 1000; i++)
			continue;
}

static void spin_ns(clockid_t clock, uint64_t ns)
{
	spin_until(clock, clock_ns(clock) + ns);
}

/* A CPU of -1 leaves the thread free. */
static void become(const char *name, long cpu)
{
	cpu_set_t set;

	prctl(PR_SET_NAME, name);
	if (cpu < 0)
		return;
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %ld", cpu);
}

static void pass_byte(int to, int from)
{
	char byte = 0;

	if ((to >= 0 && write(to, &byte, 1) != 1) || (from >= 0 && read(from, &byte, 1) != 1))
		err(1, "pipe");
}

static struct {
	uint64_t run_ns;
	int pipe[2];
	pthread_mutex_t lock;
	pthread_cond_t changed;
	long signals;
} wakers = { .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER };

struct waker {
	const char *name;
	uint64_t period_ns;
	long cpu;
	void (*step)(struct waker *waker, long round);
	int timer;
	long blocked;
	pthread_t thread;
};

static void step_nanosleep(struct waker *waker, __attribute__((unused)) long round)
{
	sleep_ns(waker->period_ns);
}

static void step_poll(struct waker *waker, __attribute__((unused)) long round)
{
	poll(NULL, 0, (int)(waker->period_ns / NS_PER_MS));
}

static void step_timerfd(struct waker *waker, long round)
{
	struct itimerspec setting = { timespec_of(waker->period_ns),
				      timespec_of(waker->period_ns) };
	uint64_t expiries;

	if (!round) {
		waker->timer = timerfd_create(CLOCK_MONOTONIC, 0);
		timerfd_settime(waker->timer, 0, &setting, NULL);
	}
	if (read(waker->timer, &expiries, sizeof(expiries)) < 0)
		err(1, "timerfd");
}

static void step_signal(struct waker *waker, __attribute__((unused)) long round)
{
	sleep_ns(waker->period_ns);
	pthread_mutex_lock(&wakers.lock);
	wakers.signals++;
	pthread_mutex_unlock(&wakers.lock);
	pthread_cond_signal(&wakers.changed);
}

static void step_condition(__attribute__((unused)) struct waker *waker, long round)
{
	pthread_mutex_lock(&wakers.lock);
	while (wakers.signals <= round)
		pthread_cond_wait(&wakers.changed, &wakers.lock);
	pthread_mutex_unlock(&wakers.lock);
}

static void step_write(struct waker *waker, __attribute__((unused)) long round)
{
	sleep_ns(waker->period_ns);
	pass_byte(wakers.pipe[1], -1);
}

static void step_read(__attribute__((unused)) struct waker *waker,
		      __attribute__((unused)) long round)
{
	pass_byte(-1, wakers.pipe[0]);
}

static void *run_waker(void *context)
{
	struct waker *waker = context;
	struct rusage usage;

	become(waker->name, waker->cpu);
	for (long round = 0; round < (long)(wakers.run_ns / waker->period_ns); round++)
		waker->step(waker, round);
	getrusage(RUSAGE_THREAD, &usage);
	waker->blocked = usage.ru_nvcsw;
	return NULL;
}

/* wakers MILLISECONDS SLOWDOWN: prints each thread's planted rounds, and how often it blocked. */
static void plant_wakers(char **argv)
{
	/* Each waiter is on another CPU than its waker, so that it wakes a CPU of its own. */
	struct waker all[] = {
		{ "by-nanosleep", 2300 * NS_PER_US, -1, .step = step_nanosleep },
		{ "by-poll", 5 * NS_PER_MS, -1, .step = step_poll },
		{ "by-timerfd", 4300 * NS_PER_US, -1, .step = step_timerfd },
		{ "by-condition", 3700 * NS_PER_US, 1, .step = step_condition },
		{ "signaller", 3700 * NS_PER_US, 0, .step = step_signal },
		{ "by-pipe", 3100 * NS_PER_US, 0, .step = step_read },
		{ "writer", 3100 * NS_PER_US, 1, .step = step_write },
	};

	wakers.run_ns = argument(argv, 0) * NS_PER_MS;
	if (pipe(wakers.pipe))
		err(1, "pipe");
	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		all[i].period_ns *= argument(argv, 1);
		pthread_create(&all[i].thread, NULL, run_waker, &all[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		pthread_join(all[i].thread, NULL);
		printf("%s %ld\n%s.blocked %ld\n", all[i].name,
		       (long)(wakers.run_ns / all[i].period_ns), all[i].name, all[i].blocked);
	}
}

/* sleeps NAME COUNT MICROSECONDS */
static void plant_sleeps(char **argv)
{
	become(argv[0], -1);
	for (long i = 0; i < argument(argv, 1); i++)
		sleep_ns(argument(argv, 2) * NS_PER_US);
}

/* spin NAME CPU MILLISECONDS, of CPU time */
static void plant_spin(char **argv)
{
	become(argv[0], argument(argv, 1));
	/* Loading the program counts too: in an emulator it takes a tenth of a second. */
	spin_until(CLOCK_THREAD_CPUTIME_ID, argument(argv, 2) * NS_PER_MS);
}

/* bursts NAME CPU MILLISECONDS ON_MS OFF_MS: in step with any other of the same rhythm. */
static void plant_bursts(char **argv)
{
	uint64_t end = now_ns() + argument(argv, 2) * NS_PER_MS, on = argument(argv, 3) * NS_PER_MS;
	uint64_t period = on + argument(argv, 4) * NS_PER_MS;

	become(argv[0], argument(argv, 1));
	for (uint64_t now; (now = now_ns()) < end;) {
		if (now % period < on)
			spin_ns(CLOCK_MONOTONIC, on - now % period);
		else
			sleep_ns(period - now % period);
	}
}

static void *live_briefly(void *name)
{
	become(name, -1);
	spin_ns(CLOCK_THREAD_CPUTIME_ID, NS_PER_MS);
	return NULL;
}

static void *exec_from_thread(__attribute__((unused)) void *unused)
{
	execl("/proc/self/exe", "plant", "spin", "after-exec", "-1", "1", NULL);
	err(1, "exec");
}

/* brief COUNT: that many threads, children, and children that exec from a second thread. */
static void plant_brief(char **argv)
{
	pthread_t thread;

	for (long i = 0; i < argument(argv, 0); i++) {
		pthread_create(&thread, NULL, live_briefly, "brief-thread");
		pthread_join(thread, NULL);
		if (!fork()) {
			live_briefly("brief-child");
			_exit(0);
		}
		wait(NULL);
		if (!fork()) {
			pthread_create(&thread, NULL, exec_from_thread, NULL);
			pause();
		}
		wait(NULL);
	}
}

/* reuse COUNT: children that all have one pid. Child N spins for 10 ms times N. */
static void plant_reuse(char **argv)
{
	pid_t pid = 0;

	for (long i = 1; i <= argument(argv, 0); i++) {
		struct clone_args clone = { .exit_signal = SIGCHLD,
					    .set_tid = pid ? (uintptr_t)&pid : 0,
					    .set_tid_size = !!pid };
		char name[16];

		pid = (pid_t)syscall(SYS_clone3, &clone, sizeof(clone));
		if (pid < 0)
			err(1, "clone3");
		if (!pid) {
			snprintf(name, sizeof(name), "reused-%d", (int)(i % 1000));
			become(name, -1);
			spin_ns(CLOCK_THREAD_CPUTIME_ID, i * 10 * NS_PER_MS);
			_exit(0);
		}
		wait(NULL);
	}
	printf("pid %d\n", pid);
}

static pthread_barrier_t crowd_barrier;

static void *join_crowd(void *rounds)
{
	become("crowd", -1);
	for (long i = 0; i < *(long *)rounds; i++)
		pthread_barrier_wait(&crowd_barrier);
	return NULL;
}

/* crowd THREADS ROUNDS: all become runnable at once, again and again. */
static void plant_crowd(char **argv)
{
	long count = argument(argv, 0), rounds = argument(argv, 1);
	pthread_t *threads = calloc(count, sizeof(*threads));
	pthread_attr_t small;
	struct rusage usage;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 65536);
	pthread_barrier_init(&crowd_barrier, NULL, count);
	for (long i = 0; i < count; i++)
		if (!threads || pthread_create(&threads[i], &small, join_crowd, &rounds))
			errx(1, "cannot create thread %ld", i);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	getrusage(RUSAGE_SELF, &usage);
	printf("blocked %ld\n", usage.ru_nvcsw);
	free(threads);
}

/* pingpong ROUND_TRIPS CPU CPU */
static void plant_pingpong(char **argv)
{
	long trips = argument(argv, 0);
	int there[2], back[2];
	uint64_t start;

	if (pipe(there) || pipe(back))
		err(1, "pipe");
	if (!fork()) {
		become("pong", argument(argv, 2));
		for (long i = 0; i < trips; i++)
			pass_byte(back[1], there[0]);
		pass_byte(back[1], -1);
		_exit(0);
	}
	become("ping", argument(argv, 1));
	pass_byte(-1, back[0]);
	start = now_ns();
	for (long i = 0; i < trips; i++)
		pass_byte(there[1], back[0]);
	printf("ns_per_trip %.0f\n", (double)(now_ns() - start) / (double)trips);
	wait(NULL);
}

/* polls MICROSECONDS PATH[@OFFSET],...: only the reads of a poller, from CPU 0 and for ever. */
static void plant_polls(char **argv)
{
	struct polled {
		int fd;
		off_t offset;
	} files[16];
	size_t count = 0;

	become("polls", 0);
	for (char *offset; count < ARRAY_SIZE(files) && (offset = strsep(&argv[1], ","));) {
		const char *path = strsep(&offset, "@");

		files[count++] = (struct polled){ open(path, O_RDONLY),
						  offset ? strtol(offset, NULL, 0) : 0 };
	}
	for (char text[24];; sleep_ns(argument(argv, 0) * NS_PER_US))
		for (const struct polled *file = files; file < files + count; file++)
			if (pread(file->fd, text, file->offset ? 8 : sizeof(text), file->offset) <
			    0)
				err(1, "file %td", file - files);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int arguments;
		void (*plant)(char **argv);
	} workloads[] = {
		{ "wakers", 2, plant_wakers }, { "sleeps", 3, plant_sleeps },
		{ "spin", 3, plant_spin },     { "bursts", 5, plant_bursts },
		{ "brief", 1, plant_brief },   { "reuse", 1, plant_reuse },
		{ "crowd", 2, plant_crowd },   { "pingpong", 3, plant_pingpong },
		{ "polls", 2, plant_polls },
	};

	for (size_t i = 0; i < ARRAY_SIZE(workloads); i++) {
		if (argc == workloads[i].arguments + 2 && streq(argv[1], workloads[i].name)) {
			workloads[i].plant(argv + 2);
			return 0;
		}
	}
	errx(2, "no such workload; see the source");
}
