// SPDX-License-Identifier: GPL-2.0-only
#include "boot/arming.h"

#include "boot/delivery.h"
#include "boot/hook.h"
#include "boot/init_systems.h"
#include "boot/run.h"
#include "boot/state.h"
#include "collect/bundle.h"
#include "collect/session.h"
#include "sdk/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#define PATIENCE_NS (30 * NS_PER_S)
#define POLL_US 50000
/* adb's shell starts in a folder that is read-only. */
#define ANDROID_RESULT_PATTERN "/data/local/tmp/" DEFAULT_RESULT_PATTERN

static char *cannot_write(int error)
{
	AUTO_FREE char *folder = boot_path("");

	return error ? xasprintf("cannot write to %s: %s%s", folder, strerror(error),
				 error == EROFS ? "; remount it writable first" : "")
		     : NULL;
}

static char *check_lasting(const char *path, const char *remedy)
{
	return is_in_memory(path)
		       ? xasprintf("%s is in memory, and gone after a reboot; %s", path, remedy)
		       : NULL;
}

/* Now, rather than after a reboot. */
static char *try_sources(const struct collect_options *options)
{
	struct collect_options trial = *options;
	struct session session;
	char *error;

	if (!options->plugins && !options->require && !options->knob_count)
		return NULL;
	trial.keep_nothing = true;
	error = session_begin(&session, &trial, NULL);
	if (!error)
		session_finish(&session);
	session_release(&session);
	return error;
}

static char *make_folders(void)
{
	AUTO_FREE char *folder = boot_path(""), *memory = boot_path(BOOT_MEMORY);
	char *error;

	if ((mkdir(folder, 0755) && errno != EEXIST) || (mkdir(memory, 0700) && errno != EEXIST))
		return cannot_write(errno);
	error = check_lasting(folder, "the root file system must be on a disk");
	if (error)
		folder_remove(folder);
	return error;
}

/* A target's collector is usually in /tmp, so the boot gets a copy of its own. */
static char *place_program(char **program)
{
	AUTO_FREE char *copy = boot_path(BOOT_COLLECTOR);
	AUTO_CLOSE int from = -1, to = -1;

	*program = own_program();
	if (!bundle_root())
		return check_lasting(*program, "install powerprof on a disk");
	if (streq(bundle_root(), copy))
		return NULL;
	free(*program);
	*program = xasprintf("%s/powerprof", copy);
	folder_remove(copy);
	mkdir(copy, 0755);
	from = open(bundle_root(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	to = open(copy, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return cannot_write(from < 0 || to < 0 ? errno : folder_copy(from, to));
}

static char *describe_plan(const struct collect_options *options, const struct init_system *init,
			   const char *result)
{
	AUTO_FREE char *length = options->duration_ns
					 ? xasprintf("for %g s", to_seconds(options->duration_ns))
					 : xstrdup("until it is complete");

	return xasprintf("armed: at the next boot, %s starts collecting %s %s\nresult: %s",
			 init->name, options->type_names, length, result);
}

static char *arm(const struct collect_options *options, const char *words,
		 const struct init_system *init, const struct delivery *delivery)
{
	AUTO_FREE char *result = shell_quote(delivery->path), *program = NULL;
	AUTO_FREE char *all_words = xasprintf("%s -r %s", words, result);
	AUTO_FREE char *plan = describe_plan(options, init, delivery->path);
	char *error = check_lasting(delivery->path, "give -r a folder on a disk");

	error = error ?: make_folders() ?: place_program(&program) ?: init->add_entries();
	error = error ?: cannot_write(hook_write(program, all_words, &delivery->owner));
	return error ?: cannot_write(note_write(BOOT_ARMED, plan, delivery->path, DURABLY));
}

char *boot_enable(const struct collect_options *options, const char *words)
{
	const char *pattern = options->result_pattern
				      ?: is_android() ? ANDROID_RESULT_PATTERN
						      : NULL;
	const struct init_system *init = init_system_find();
	struct delivery delivery = { .owner = user_invoking() };
	struct note earlier;
	char *error;

	if (!init)
		return xstrdup("this machine's init is not systemd, SysV init, BusyBox's or "
			       "Android's, and -boot knows no other");
	if (collector_pid())
		return xstrdup("this boot is still being collected; -boot disable ends that");
	error = try_sources(options) ?: delivery_reserve(&delivery, pattern, options->type_names);
	if (error)
		return error;

	/* Anyone may ask for the status. */
	umask(022);
	earlier = note_read(BOOT_ARMED);
	error = arm(options, words, init, &delivery);
	if (!error)
		outcome_remove();
	if (error && !earlier.text)
		free(boot_clear_away());
	if (!streq(earlier.result, delivery.path) && (error || earlier.result))
		delivery_cancel(error ? delivery.path : earlier.result);
	/* Boards are often rebooted by their power switch. */
	sync();
	note_release(&earlier);
	free(delivery.path);
	return error;
}

char *boot_clear_away(void)
{
	AUTO_FREE char *collector = boot_path(BOOT_COLLECTOR), *memory = boot_path(BOOT_MEMORY);

	folder_remove(collector);
	rmdir(memory);
	return init_remove_entries();
}

static char *stop_collector(void)
{
	uint64_t deadline = now_ns() + PATIENCE_NS;
	pid_t pid = collector_pid();

	if (pid)
		kill(pid, SIGTERM);
	while (collector_pid() && now_ns() < deadline)
		usleep(POLL_US);
	return collector_pid() ? xasprintf("the collector, pid %d, does not end", pid) : NULL;
}

char *boot_disable(void)
{
	AUTO_FREE char *folder = boot_path("");
	bool was_collecting = collector_pid();
	char *error = stop_collector();
	struct note armed = note_read(BOOT_ARMED);

	if (!error && armed.text)
		error = cannot_write(note_remove(BOOT_ARMED));
	if (!error && armed.result)
		delivery_cancel(armed.result);
	note_release(&armed);
	error = error ?: boot_clear_away();
	if (!error && !was_collecting) {
		outcome_remove();
		error = cannot_write(folder_remove(folder));
	}
	sync();
	return error;
}

static bool is_armed(void)
{
	struct note armed = note_read(BOOT_ARMED);
	bool found = armed.text;

	note_release(&armed);
	return found;
}

/* Whether this boot's collector is still to come. */
static bool is_awaited(void)
{
	struct note armed = note_read(BOOT_ARMED), outcome = outcome_read();
	bool awaited = armed.text && !armed.of_this_boot && !outcome.of_this_boot;

	note_release(&armed);
	note_release(&outcome);
	return awaited;
}

char *boot_complete(void)
{
	/* A short boot is over before the collector is up. */
	for (uint64_t deadline = now_ns() + PATIENCE_NS; now_ns() < deadline; usleep(POLL_US)) {
		bool awaited = is_awaited();
		pid_t pid = collector_pid();

		if (pid) {
			kill(pid, BOOT_COMPLETE_SIGNAL);
			return NULL;
		}
		/* A power cut may have left the entries. */
		if (!awaited && !is_armed())
			free(boot_clear_away());
		if (!awaited)
			return NULL;
	}
	return xstrdup("no collector has started in this boot");
}

char *boot_status(void)
{
	struct note armed = note_read(BOOT_ARMED), outcome = outcome_read();
	const char *result = armed.result ?: outcome.result;
	pid_t pid = collector_pid();
	char *text;

	if (pid)
		text = xasprintf("collecting: this boot, by pid %d\nresult: %s", pid,
				 result ?: "none");
	else if (outcome.text)
		text = xasprintf("%s%s%s", outcome.text, outcome.result ? "\nresult: " : "",
				 outcome.result ?: "");
	else
		text = xstrdup(armed.text ?: "off: no boot is armed");
	if (!pid && armed.text && outcome.text)
		append_text(&text, "\n",
			    "It is still armed, as the root file system was not writable; "
			    "-boot disable disarms it.");
	else if (!pid && armed.text && !armed.of_this_boot)
		append_text(&text, "\n",
			    "The machine has booted since, and no collection has left word.");
	note_release(&armed);
	note_release(&outcome);
	return text;
}
