// SPDX-License-Identifier: GPL-2.0-only
/* The two event loops: a session's own while live, and one that reads a result between keys. */
#include "tui/tui.h"

#include "tui/screen.h"

#include <poll.h>
#include <signal.h>

#define LIVE_REACH (5 * NS_PER_S)
#define FIRST_FRAME (260 * NS_PER_MS)
/* Reading goes on for this long between looks at the keyboard, and between frames. */
#define WORK_TURN (20 * NS_PER_MS)
#define PROGRESS_PERIOD (400 * NS_PER_MS)

struct tui {
	struct screen screen;
	struct watch keyboard;
	struct deadline first_frame;
};

static volatile sig_atomic_t ending_signal;

char *tui_open(struct tui **tui, const char *instead)
{
	AUTO_FREE char *why = terminal_check();

	if (why)
		return xasprintf("%s; use %s instead", why, instead);
	*tui = xcalloc(1, sizeof(**tui));
	return NULL;
}

void tui_close(struct tui *tui)
{
	if (tui)
		screen_release(&tui->screen);
	free(tui);
}

struct record_sink *tui_observer(struct tui *tui)
{
	feed_begin_live(&tui->screen.feed);
	return &tui->screen.feed.whole.fold.sink;
}

/* Returns whether there were any. */
static bool take_keys(struct screen *screen)
{
	struct input input;
	bool any = false;

	for (; !screen->quitting && terminal_read(&input); any = true) {
		/* A key acts on what the one before it would have shown. */
		if (any)
			screen_draw(screen);
		screen_take(screen, input);
	}
	return any;
}

static void on_keyboard(struct watch *watch)
{
	container_of(watch, struct tui, keyboard)->screen.quitting |= terminal_hung_up();
}

static void on_first_frame(struct deadline *deadline)
{
	window_peek(&container_of(deadline, struct tui, first_frame)->screen.feed.session->window);
}

/* Reading a CPU's own counters wakes it, so that is done only while they are on show. */
static void choose_readings(const struct screen *screen)
{
	struct session *session = screen->feed.session;
	const struct catalog *catalog = screen_catalog(screen);
	bool sparing = session->options->keep_nothing || wants_quiet(session->options);
	bool every_meter = false;

	for (unsigned int cpu = 1; cpu < catalog->cpu_end; cpu++)
		every_meter |= catalog->cpus[cpu].package != catalog->cpus->package;
	session_choose_readings(session, sparing && !views[screen->view]->reads_cpus, every_meter);
}

void tui_watch(struct tui *tui, struct session *session)
{
	struct screen *screen = &tui->screen;
	const struct fold *fold = &screen->feed.whole.fold;
	uint64_t watermark = 0;

	screen->feed.session = session;
	screen->recent_ns = LIVE_REACH;
	tui->keyboard.ready = on_keyboard;
	tui->first_frame = (struct deadline){ .expired = on_first_frame,
					      .when = session->window.began + FIRST_FRAME };
	if (!session->proxy)
		loop_add_deadline(&session->loop, &tui->first_frame);
	loop_watch(&session->loop, STDIN_FILENO, &tui->keyboard);
	terminal_begin();
	while (session_running(session)) {
		bool ticked = watermark != fold->watermark, typed;

		watermark = fold->watermark;
		if (ticked)
			feed_tend_live(&screen->feed, &screen->shown);
		typed = take_keys(screen);
		if (typed || (ticked && !screen->frozen_at)) {
			screen_draw(screen);
			terminal_flush();
			choose_readings(screen);
		}
		session->stopping |= screen->quitting;
		if (!session->stopping)
			session_turn(session);
	}
	terminal_end();
}

static void on_ending_signal(int number)
{
	ending_signal = number;
}

/* They are let in only while waiting, so that none falls between a look and the wait. */
static void hold_signals(sigset_t *while_waiting)
{
	static const int ending[] = { SIGINT, SIGTERM, SIGHUP };
	sigset_t held;

	sigemptyset(&held);
	sigaddset(&held, SIGWINCH);
	for (size_t i = 0; i < ARRAY_SIZE(ending); i++) {
		sigaddset(&held, ending[i]);
		signal(ending[i], on_ending_signal);
	}
	sigprocmask(SIG_BLOCK, &held, while_waiting);
}

static void wait_for_input(const struct feed *feed, uint64_t next_look, const sigset_t *mask)
{
	bool working = !isnan(feed_progress(feed));
	uint64_t left = working ? 0 : next_look - MIN(next_look, now_ns());
	struct timespec timeout = { (time_t)(left / NS_PER_S), (long)(left % NS_PER_S) };

	ppoll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1,
	      working || feed_is_growing(feed) ? &timeout : NULL, mask);
}

/* What a frame asks to have read is often quick to read, and then it is never shown without. */
static void show_frame(struct screen *screen)
{
	screen_draw(screen);
	if (feed_work(&screen->feed, WORK_TURN))
		screen_draw(screen);
	terminal_flush();
}

char *tui_view(struct tui *tui, const struct search *search)
{
	struct screen *screen = &tui->screen;
	struct feed *feed = &screen->feed;
	char *error = feed_open(feed, search->result);
	uint64_t next_look = 0;
	sigset_t mask;

	if (error)
		return error;
	screen->search = *search;
	screen->recent_ns = FOREVER;
	hold_signals(&mask);
	terminal_begin();
	while (!screen->quitting && !ending_signal && !terminal_hung_up()) {
		bool changed = take_keys(screen), due = now_ns() >= next_look;

		changed = changed || feed_work(feed, WORK_TURN);
		if (due)
			feed_follow(feed);
		if (changed || due)
			show_frame(screen);
		next_look =
			MIN(due ? FOREVER : next_look,
			    now_ns() + (isnan(feed_progress(feed)) ? NS_PER_S : PROGRESS_PERIOD));
		if (!screen->quitting)
			wait_for_input(feed, next_look, &mask);
	}
	terminal_end();
	return NULL;
}
