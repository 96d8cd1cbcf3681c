// SPDX-License-Identifier: GPL-2.0-only
#include "remote/link.h"

#include "collect/signals.h"
#include "collect/workload.h"
#include "report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* All else goes to this shell's input, so the login shell may be of any kind. */
#define REMOTE_COMMAND "exec sh"
#define SUDO_COMMAND "exec sudo -n sh"
#define MOST_HELD 65536
/* For ssh to turn the terminal's echo on again, if it is asking for a password. */
#define LAST_CHANCE_NS (200 * NS_PER_MS)

const char *link_program(const struct link *link)
{
	return link->address->is_android ? "adb" : "ssh";
}

/* A simple command takes its shell's place, so that ending the link ends it. */
static char *script_for(const char *command)
{
	bool is_simple = !strpbrk(command, ";&|(\n") && !starts_with(command, "exec ");

	return xasprintf("%s%s \"$@\"", is_simple ? "exec env " : "", command);
}

static void execute(const struct link *link)
{
	const struct address *address = link->address;
	const char *own_ssh = secure_getenv("POWERPROF_SSH"), *words[12] = { 0 }, **at = words;
	AUTO_FREE char *script = NULL;

	if (!address->is_android && own_ssh && *own_ssh) {
		*at++ = "/bin/sh";
		*at++ = "-c";
		*at++ = script = script_for(own_ssh);
	}
	*at++ = link_program(link);
	if (address->is_android ? address->login : address->port) {
		*at++ = address->is_android ? "-s" : "-p";
		*at++ = address->is_android ? address->login : address->port;
	}
	if (address->is_android)
		*at++ = "shell";
	/* A terminal at the other end would change the bytes. */
	*at++ = "-T";
	if (!address->is_android)
		*at++ = address->login;
	*at = link->uses_sudo ? SUDO_COMMAND : REMOTE_COMMAND;
	execvp(words[0], (char *const *)words);
}

static void __attribute__((noreturn)) run_child(const struct link *link, int pipes[3][2])
{
	/* Under sudo, the keys and the known hosts are still the user's. */
	struct user user = user_invoking();

	/* It stays in the foreground, to ask for a password, and must outlast a Ctrl-C. */
	signal(SIGINT, SIG_IGN);
	signal(SIGQUIT, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	sigprocmask(SIG_SETMASK, &link->original_mask, NULL);
	for (int i = 0; i < 3; i++)
		dup2(pipes[i][i != STDIN_FILENO], i);
	if (!user_become(&user) && !prctl(PR_SET_PDEATHSIG, SIGKILL))
		execute(link);
	dprintf(STDERR_FILENO, "powerprof: cannot run %s: %s\n", link_program(link),
		strerror(errno));
	_exit(EXIT_NOT_FOUND);
}

static void take_signals(struct link *link)
{
	sigset_t set = signals_to_take(true);

	link->signals = signals_take(&set, &link->original_mask);
	/* So that reading the terminal from the background fails instead. */
	sigaddset(&set, SIGTTIN);
	sigprocmask(SIG_BLOCK, &set, NULL);
}

char *link_open(struct link *link, const struct address *address, bool uses_sudo)
{
	int pipes[3][2] = { { -1, -1 }, { -1, -1 }, { -1, -1 } }, error = 0;

	*link = (struct link){ .address = address, .uses_sudo = uses_sudo };
	take_signals(link);
	for (int i = 0; i < 3; i++)
		error = pipe2(pipes[i], O_CLOEXEC) ? errno : error;
	link->pid = error ? -1 : fork();
	if (!link->pid)
		run_child(link, pipes);
	error = link->pid < 0 ? error ?: errno : 0;
	for (int i = 0; i < 3; i++)
		shut(&pipes[i][i != STDIN_FILENO]);
	wire_init(&link->wire, pipes[STDOUT_FILENO][0], pipes[STDIN_FILENO][1]);
	link->messages = pipes[STDERR_FILENO][0];
	fcntl(link->messages, F_SETFL, O_NONBLOCK);
	return error ? xasprintf("cannot start %s: %s", link_program(link), strerror(error)) : NULL;
}

void link_print(struct link *link, FILE *out, const uint8_t *bytes, size_t size)
{
	AUTO_FREE char *text = xcalloc(size + 1, 1);
	char *at = text;

	if (link->holds_text) {
		buffer_add(&link->held, bytes, MIN(size, MOST_HELD - link->held.size));
		return;
	}
	/* ssh ends its lines for a raw terminal. */
	for (size_t i = 0; i < size; i++)
		if (bytes[i] && bytes[i] != '\r')
			*at++ = (char)bytes[i];
	text_print(out, "%s", text);
	fflush(out);
}

void link_hold_text(struct link *link, bool hold)
{
	link->holds_text = hold;
	if (hold)
		return;
	link_print(link, stderr, link->held.bytes, link->held.size);
	buffer_release(&link->held);
}

static void pass_on_messages(struct link *link)
{
	uint8_t bytes[MOST_HELD];
	ssize_t size = read(link->messages, bytes, sizeof(bytes));

	if (size > 0)
		link_print(link, stderr, bytes, size);
	else if (!size)
		shut(&link->messages);
}

static bool note_signal(struct link *link)
{
	struct signalfd_siginfo signal;

	if (read(link->signals, &signal, sizeof(signal)) != sizeof(signal))
		return false;
	link->signal = (int)signal.ssi_signo | (signal.ssi_code == SI_KERNEL ? SIGNAL_TO_JOB : 0);
	return true;
}

void link_wait(struct link *link, struct pollfd *others, size_t count, int timeout_ms)
{
	struct pollfd all[2 + count];

	all[0] = (struct pollfd){ .fd = link->messages, .events = POLLIN };
	all[1] = (struct pollfd){ .fd = link->signals, .events = POLLIN };
	for (size_t i = 0; i < count; i++)
		all[2 + i] = others[i];
	wire_wait(&link->wire, all, ARRAY_SIZE(all), timeout_ms);
	for (size_t i = 0; i < count; i++)
		others[i] = all[2 + i];
	if (all[0].revents)
		pass_on_messages(link);
	if (all[1].revents)
		note_signal(link);
}

static bool reap_within(struct link *link, uint64_t patience_ns)
{
	uint64_t deadline = now_ns() + patience_ns;
	int status = 0;

	/* Its pipes may outlive it, in a connection that ssh keeps for reuse. */
	while (!waitpid(link->pid, &status, WNOHANG)) {
		if (now_ns() >= deadline)
			return false;
		link_wait(link, NULL, 0, link->wire.closed ? 1 : 10);
		buffer_release(&link->wire.received);
	}
	link->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return true;
}

void link_close(struct link *link, uint64_t patience_ns)
{
	if (!link->pid)
		return;
	wire_flush(&link->wire);
	shut(&link->wire.out);
	if (link->pid > 0 && !reap_within(link, patience_ns) && !kill(link->pid, SIGHUP) &&
	    !reap_within(link, LAST_CHANCE_NS) && !kill(link->pid, SIGKILL))
		waitpid(link->pid, NULL, 0);
	link->pid = 0;
	link_hold_text(link, false);
	pass_on_messages(link);
	shut(&link->messages);
	wire_release(&link->wire);
	link->wire.closed = true;

	/* A second Ctrl-C that came meanwhile must not cost the summary. */
	while (note_signal(link))
		continue;
	shut(&link->signals);
	signals_give_back(&link->original_mask);
}
