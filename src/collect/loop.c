// SPDX-License-Identifier: GPL-2.0-only
#include "collect/loop.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <utlist.h>

int loop_init(struct loop *loop)
{
	*loop = (struct loop){
		.epoll = epoll_create1(EPOLL_CLOEXEC),
		.timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
	};
	return loop_watch(loop, loop->timer, NULL);
}

void loop_release(struct loop *loop)
{
	close_descriptor(&loop->epoll);
	close_descriptor(&loop->timer);
}

int loop_watch(struct loop *loop, int fd, struct watch *watch)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET, .data.ptr = watch };

	/* So that errno still says why there is no descriptor. */
	return fd < 0 ? -1 : epoll_ctl(loop->epoll, EPOLL_CTL_ADD, fd, &event);
}

void loop_unwatch(struct loop *loop, int fd)
{
	epoll_ctl(loop->epoll, EPOLL_CTL_DEL, fd, NULL);
}

void loop_add_deadline(struct loop *loop, struct deadline *deadline)
{
	LL_APPEND(loop->deadlines, deadline);
}

static void arm_timer(struct loop *loop)
{
	struct itimerspec setting = { 0 };
	uint64_t first = 0;

	for (const struct deadline *deadline = loop->deadlines; deadline; deadline = deadline->next)
		if (deadline->when && (!first || deadline->when < first))
			first = deadline->when;
	if (first == loop->armed)
		return;
	loop->armed = first;
	setting.it_value =
		(struct timespec){ (time_t)(first / NS_PER_S), (long)(first % NS_PER_S) };
	/* Setting it also clears the last expiry, which saves a read. */
	timerfd_settime(loop->timer, TFD_TIMER_ABSTIME, &setting, NULL);
}

static void expire_deadlines(struct loop *loop)
{
	uint64_t now = now_ns();

	for (struct deadline *deadline = loop->deadlines; deadline; deadline = deadline->next) {
		if (!deadline->when || deadline->when > now)
			continue;
		/* Periods that were missed are skipped, not made up for. */
		if (deadline->period)
			deadline->when +=
				((now - deadline->when) / deadline->period + 1) * deadline->period;
		else
			deadline->when = 0;
		deadline->expired(deadline);
	}
}

void loop_turn(struct loop *loop)
{
	struct epoll_event events[16];
	int count;

	arm_timer(loop);
	count = epoll_wait(loop->epoll, events, ARRAY_SIZE(events), -1);
	for (int i = 0; i < count; i++) {
		struct watch *watch = events[i].data.ptr;

		if (watch)
			watch->ready(watch);
	}
	expire_deadlines(loop);
}
