// SPDX-License-Identifier: GPL-2.0-only
/*
 * hold_awake COUNT MILLISECONDS: holds the wakeup source "[eventfd]" that often and that long, and
 * prints bounds of the time by its own clock. A child keeps the source alive for a last reading.
 */
#include "sdk/base.h"

#include <err.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

int main(int argc, char **argv)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET | EPOLLWAKEUP };
	int poller = epoll_create1(0), source = eventfd(0, 0);
	uint64_t inner = 0, outer = 0;

	if (argc != 3 || epoll_ctl(poller, EPOLL_CTL_ADD, source, &event))
		errx(2, "usage: hold_awake COUNT MILLISECONDS");
	for (long i = 0; i < strtol(argv[1], NULL, 10); i++) {
		outer -= now_ns();
		eventfd_write(source, 1);
		inner -= now_ns();
		usleep(strtol(argv[2], NULL, 10) * 1000);
		inner += now_ns();
		while (epoll_wait(poller, &event, 1, 0) > 0)
			continue;
		outer += now_ns();
		usleep(20000);
	}
	printf("least_ms %llu\nmost_ms %llu\n", inner / NS_PER_MS, outer / NS_PER_MS + 1);
	fflush(stdout);
	if (!fork())
		sleep(30);
	return 0;
}
