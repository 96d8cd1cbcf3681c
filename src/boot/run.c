// SPDX-License-Identifier: GPL-2.0-only
#include "boot/run.h"

#include "boot/arming.h"
#include "boot/delivery.h"
#include "boot/state.h"
#include "collect/session.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

/* For a boot that never completes. */
#define LONGEST_BOOT_NS (600 * NS_PER_S)
#define BUFFER_BYTES (64ULL * BYTES_PER_MB)
#define BUFFER_SHARE_OF_MEMORY 8
#define STAGED_NAME "result"
#define LOWEST_PRIORITY 19

struct run {
	struct collect_options options;
	uint64_t data_limit, buffer_bytes;
	struct session session;
	struct delivery delivery;
	struct watch complete_watch;
	int staged;
	uint64_t began, ended, completed;
	bool disarmed, stopped, has_code;
};

/* A file system that is attached nowhere: /run may not be mounted yet, or ever. */
static int open_memory(void)
{
	AUTO_FREE char *path = boot_path(BOOT_MEMORY);
	int fd;

	if (mount("powerprof", path, "tmpfs", MS_NOSUID | MS_NODEV, "mode=700"))
		return -1;
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	umount2(path, MNT_DETACH);
	return fd;
}

/* As soon as the disk allows, so that a crash does not bring a second collection. */
static void disarm(struct run *run)
{
	if (run->disarmed)
		return;
	/* This stands unless the end is reached. A full disk must not keep it armed. */
	note_write(BOOT_OUTCOME,
		   "cut off: the machine went down, or the collector was killed; "
		   "the result has what had reached the disk",
		   run->delivery.path, LAZILY);
	run->disarmed = !note_remove(BOOT_ARMED);
}

static int save(struct run *run)
{
	uint64_t room;
	int error;

	disarm(run);
	error = run->staged < 0 ? 0 : delivery_update(&run->delivery, run->staged);
	room = run->delivery.freed + run->buffer_bytes;
	if (!run->session.window.limited)
		run->options.data_limit = MIN(run->data_limit ?: room, room);
	return error;
}

static void on_complete(struct watch *watch)
{
	struct run *run = container_of(watch, struct run, complete_watch);

	if (run->completed)
		return;
	run->completed = now_ns();
	if (run->options.duration_ns)
		window_mark(&run->session.window, "after boot");
}

static bool is_over(const struct run *run)
{
	return !run->options.duration_ns &&
	       (run->completed || now_ns() > run->began + LONGEST_BOOT_NS);
}

static void measure(struct run *run, int complete_signal)
{
	struct session *session = &run->session;
	uint64_t next_flush = 0, duration = run->options.duration_ns;

	run->began = session->window.began;
	loop_watch(&session->loop, complete_signal, &run->complete_watch);
	while (session_running(session) && !is_over(run)) {
		/* After each flush, which takes no wake-up of its own. */
		if (next_flush != session->window.flush.when)
			save(run);
		next_flush = session->window.flush.when;
		loop_turn(&session->loop);
	}
	run->ended = now_ns();
	run->stopped = session->stopping && (!duration || run->ended < run->began + duration);
	session->stopping = false;
	session_finish(session);
	run->has_code = sources_provide(&session->sources, "hotspots");
}

static char *collect(struct run *run, int memory, int complete_signal)
{
	AUTO_FREE char *staged = xasprintf("/proc/self/fd/%d/" STAGED_NAME, memory);
	char *error;

	run->options.result_pattern = staged;
	error = session_begin(&run->session, &run->options, NULL);
	if (!error) {
		run->staged = openat(memory, STAGED_NAME, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		measure(run, complete_signal);
	}
	session_release(&run->session);
	run->stopped |= run->session.stopping;
	run->options.result_pattern = NULL;
	return error;
}

/* A short -d ends before any disk is writable. */
static void await_disks(struct run *run, const sigset_t *signals)
{
	for (uint64_t deadline = now_ns() + LONGEST_BOOT_NS; (save(run) || !run->disarmed) &&
							     !run->completed && !run->stopped &&
							     now_ns() < deadline;) {
		int signal = sigtimedwait(signals, NULL, &(struct timespec){ .tv_sec = 1 });

		if (signal == BOOT_COMPLETE_SIGNAL)
			run->completed = now_ns();
		else if (signal > 0)
			run->stopped = true;
	}
}

static bool deliver_elsewhere(struct run *run)
{
	static const char *const patterns[] = { "/var/lib/powerprof-boot@@@",
						"/data/local/tmp/powerprof-boot@@@",
						"/run/powerprof-boot@@@",
						"/tmp/powerprof-boot@@@" };

	for (size_t i = 0; !run->delivery.freed && i < ARRAY_SIZE(patterns); i++) {
		struct delivery other = { .owner = run->delivery.owner };
		AUTO_FREE char *error = delivery_reserve(&other, patterns[i], "");

		if (!error && !delivery_finish(&other, run->staged)) {
			free(run->delivery.path);
			run->delivery = other;
			return true;
		}
		free(other.path);
	}
	return false;
}

static const char *why_it_ended(const struct run *run)
{
	if (run->session.write_error)
		return "when memory ran out";
	if (run->options.duration_ns && run->ended >= run->began + run->options.duration_ns)
		return "as -d asked";
	if (!run->options.duration_ns && run->completed && run->completed <= run->ended)
		return "when the boot was complete";
	return run->stopped ? "when a shutdown or a signal stopped it"
			    : "when it gave up waiting for the boot to complete";
}

static void conclude(struct run *run)
{
	AUTO_FREE char *wanted = xstrdup(run->delivery.path), *text = NULL, *trouble = NULL;
	int error = delivery_finish(&run->delivery, run->staged);
	bool is_elsewhere;

	if (error == EEXIST && !run->disarmed) {
		outcome_write("done: an earlier boot was collected", wanted);
		return;
	}
	is_elsewhere = error && deliver_elsewhere(run);
	text = xasprintf("%s: collected from %.1f s after the kernel started to %.1f s, %s",
			 !error || is_elsewhere ? "done"
			 : run->delivery.sent	? "cut off"
						: "failed",
			 to_seconds(run->began), to_seconds(run->ended), why_it_ended(run));
	if (run->session.window.limited && run->options.data_limit != run->data_limit)
		append_text(&text, "\n",
			    "Detail stopped when the buffer was full, before the result's disk was "
			    "writable; give -r a folder on a disk that is mounted earlier.");
	if (error) {
		trouble = xasprintf("It could not write to %s: %s.%s", wanted, strerror(error),
				    is_elsewhere && is_in_memory(run->delivery.path)
					    ? "\nThe result is in memory: copy it before a reboot."
					    : "");
		append_text(&text, "\n", trouble);
	}
	outcome_write(text, run->delivery.sent ? run->delivery.path : NULL);
}

static uint64_t buffer_bytes(void)
{
	struct sysinfo machine;

	sysinfo(&machine);
	return MIN(BUFFER_BYTES,
		   (uint64_t)machine.totalram * machine.mem_unit / BUFFER_SHARE_OF_MEMORY);
}

char *boot_run(const struct collect_options *options, char **with_code)
{
	struct run run = { .options = *options,
			   .data_limit = options->data_limit,
			   .buffer_bytes = buffer_bytes(),
			   .delivery.owner = user_invoking(),
			   .complete_watch.ready = on_complete,
			   .staged = -1 };
	AUTO_CLOSE int memory = -1, complete_signal = -1;
	AUTO_FREE char *error = NULL, *text = NULL;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, BOOT_COMPLETE_SIGNAL);
	complete_signal = signalfd(-1, &signals, SFD_CLOEXEC);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	if (!starts_with(options->result_pattern, "/") || collector_pid() || collector_register())
		return xstrdup("-boot start is for the init system; use -boot enable");
	/* Away from the console, where Ctrl-C is meant for others. */
	setsid();
	run.delivery.path = xstrdup(options->result_pattern);

	memory = open_memory();
	error = memory < 0 ? xasprintf("cannot mount a tmpfs: %s", strerror(errno))
			   : collect(&run, memory, complete_signal);
	setpriority(PRIO_PROCESS, 0, run.stopped ? 0 : LOWEST_PRIORITY);
	await_disks(&run, &signals);
	if (error) {
		text = xasprintf("failed: %s", error);
		delivery_cancel(run.delivery.path);
		outcome_write(text, NULL);
	} else {
		conclude(&run);
	}
	if (run.has_code && run.delivery.sent && !run.stopped)
		*with_code = xstrdup(run.delivery.path);
	if (run.disarmed)
		free(boot_clear_away());
	close_descriptor(&run.staged);
	free(run.delivery.path);
	return NULL;
}
