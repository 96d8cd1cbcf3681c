// SPDX-License-Identifier: GPL-2.0-only
/*
 * Code whose time and sleeps fall on known lines. The tests build it in many ways, and find each
 * line by the word in its comment.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline, used))
#define EXPORTED __attribute__((visibility("default")))
/* Keeps a call from becoming a jump, and two alike functions from becoming one. */
#define AFTER(number) (sink = (number))
#define BURN(rounds)                                                \
	for (long i = 0; i < (rounds); i++)                         \
	value = value * 6364136223846793005ULL + 1, __extension__({ \
		__asm__ volatile("" : "+r"(value));                 \
	})

static volatile uint64_t sink;
static int channel[2];

APART static void sixty(long rounds)
{
	uint64_t value = 6;

	BURN(6 * rounds); /* sixty */
	AFTER(value);
}

static inline __attribute__((always_inline)) void inlined_thirty(long rounds)
{
	uint64_t value = 3;

	BURN(3 * rounds); /* thirty */
	AFTER(value);
}

APART static void holder(long rounds)
{
	inlined_thirty(rounds); /* inlining */
}

#ifdef __cplusplus
namespace shop
{
#endif
APART static void ten(long rounds)
{
	uint64_t value = 1;

	BURN(rounds); /* ten */
	AFTER(value);
}
#ifdef __cplusplus
} // namespace shop
using namespace shop;
#endif

/* Rounds differ in length, so that they cannot fall in step with the sampling. */
EXPORTED APART void split(long milliseconds);
void split(long milliseconds)
{
	for (clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;) {
		long rounds = 100000 + random() % 100000;

		sixty(rounds);
		holder(rounds);
		ten(rounds);
	}
}

APART static void poll_loop(void)
{
	struct timespec length = { 0, 2500000 };

	poll(NULL, 0, 1);	  /* polls */
	nanosleep(&length, NULL); /* naps */
	poll(NULL, 0, 3);	  /* polls-again */
	AFTER(1);
}

APART static void first_caller(void)
{
	poll_loop(); /* first */
	AFTER(2);
}

APART static void second_caller(void)
{
	poll_loop(); /* second */
	AFTER(3);
}

APART static void event_loop_wait(int fd)
{
	uint64_t expiries;

	AFTER(read(fd, &expiries, sizeof(expiries))); /* in-library */
}

static void *listener(void *unused)
{
	char byte;

	while (read(channel[0], &byte, 1) > 0) /* listens */
		AFTER(4);
	return unused;
}

static void pin(pthread_t thread, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	pthread_setaffinity_np(thread, sizeof(set), &set);
}

APART static void sleeps(long rounds)
{
	struct itimerspec once = { { 0, 0 }, { 0, 4000000 } };
	int timer = timerfd_create(CLOCK_MONOTONIC, 0);
	pthread_t thread;

	AFTER(pipe(channel));
	pthread_create(&thread, NULL, listener, NULL);
	pin(thread, 1);
	pin(pthread_self(), 0);
	for (long i = 0; i < rounds; i++) {
		first_caller();
		first_caller();
		second_caller();
		AFTER(write(channel[1], "", 1));	/* wakes */
		timerfd_settime(timer, 0, &once, NULL); /* arms */
		event_loop_wait(timer);
	}
	close(channel[1]);
	pthread_join(thread, NULL);
}

APART static void deep(long frames, long milliseconds)
{
	volatile char room[1024];

	room[0] = 1;
	if (frames)
		deep(frames - 1, milliseconds);
	else
		split(milliseconds);
	AFTER(room[0] > 0);
}

static void on_signal(int milliseconds_by_twenty)
{
	split(20L * milliseconds_by_twenty);
	AFTER(5);
}

static void from_library(const char *path, long milliseconds)
{
	void *library = dlopen(path, RTLD_NOW);

	unlink(path);
	((void (*)(long))dlsym(library, "split"))(milliseconds);
	dlclose(library);
}

/* x86-64: push rbp; mov rbp, rsp; dec rdi; jnz back; pop rbp; ret */
static void generated(long rounds)
{
	static const uint8_t code[] = { 0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
					0xcf, 0x75, 0xfb, 0x5d, 0xc3 };
	void *memory = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "we");
	fprintf(map, "%lx %zx JS:hot loop\n", (unsigned long)memory, sizeof(code));
	fclose(map);
	((void (*)(long))memcpy(memory, code, sizeof(code)))(rounds);
	puts(path);
}

int main(__attribute__((unused)) int argc, char **argv)
{
	long amount = strtol(argv[2], NULL, 10);
	static struct sigaction action;

	action.sa_handler = on_signal;
	if (!strcmp(argv[1], "split"))
		split(amount);
	else if (!strcmp(argv[1], "sleeps"))
		sleeps(amount);
	else if (!strcmp(argv[1], "deep"))
		deep(30, amount);
	else if (!strcmp(argv[1], "signal") && !sigaction(SIGUSR1, &action, NULL))
		raise(SIGUSR1);
	else if (!strcmp(argv[1], "library"))
		from_library(argv[3], amount);
	else if (!strcmp(argv[1], "generated"))
		generated(amount * 1000000);
	AFTER(6);
	return 0;
}
