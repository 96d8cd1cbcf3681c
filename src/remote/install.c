// SPDX-License-Identifier: GPL-2.0-only
#include "remote/install.h"

#include "remote/spool.h"
#include "report/text.h"
#include "sdk/shell.h"

#include <endian.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define MOST_NOISE 1000000
#define MOST_ANSWER 200
#define HANG_UP_NS NS_PER_S
#define LONG_WAIT_NS (30 * NS_PER_S)
/* Any other status is that of what ran on the target. */
#define SSH_FAILED 255

/*
 * Each script is one compound command, which the shell reads whole before it answers. Nothing more
 * is sent until then, so it cannot read ahead into bytes that are meant for another program.
 */
#define SURVEY                                                            \
	"{ pp_base=%s; pp_tmp=%s; pp_installed=%s\n"                      \
	"pp_say() { echo; echo \"" WIRE_MARK "$*\"; }\n"                  \
	"pp_say \"$(uname -s)\"; pp_say \"$(uname -m)\"\n"                \
	"pp_found=$(\"$pp_installed\" -agent . </dev/null 2>/dev/null)\n" \
	"pp_say \"${pp_found#" WIRE_MARK "}\"; }\n"

#define START_INSTALLED "exec \"$pp_installed\" -agent \"$pp_tmp\"\n"

/* Anyone could have made the folder in /tmp, and cleaners of /tmp take single files. */
#define LOOK                                                                               \
	"{ pp_home=$pp_base/" HOME_PREFIX "$(id -u); pp_dir=$pp_home/" COLLECTOR_PREFIX    \
	"%016llx\n"                                                                        \
	"pp_whole() { [ -s \"$pp_dir/contents\" ] || return\n"                             \
	"while read -r pp_file; do [ -s \"$pp_dir/$pp_file\" ] || return; done "           \
	"<\"$pp_dir/contents\"; }\n"                                                       \
	"pp_start() { exec sh \"$pp_dir/powerprof\" -agent \"$pp_tmp\"; }\n"               \
	"[ -e \"$pp_home\" ] || { mkdir -p \"$pp_base\" && mkdir -m 700 \"$pp_home\"; }\n" \
	"if [ ! -d \"$pp_home\" ]; then pp_say unwritable\n"                               \
	"elif [ -L \"$pp_home\" ] || [ ! -O \"$pp_home\" ]; then pp_say foreign\n"         \
	"elif pp_whole; then pp_start\n"                                                   \
	"else for pp_tool in dd mv rm tar wc zcat; do\n"                                   \
	"command -v $pp_tool >/dev/null || { pp_say lacks $pp_tool; exit; }; done\n"       \
	"pp_say absent; fi; }\n"

/*
 * BusyBox may lack "head -c", and its dd counts short reads as blocks. So dd is asked for no more
 * reads than the rest must take, again and again.
 */
#define RECEIVE                                                                                 \
	"{ pp_new=$pp_dir.$$; pp_size=%llu; pp_have=0; pp_say ready\n"                          \
	"while [ $pp_have -lt $pp_size ] &&\n"                                                  \
	"dd bs=16384 count=$(((pp_size - pp_have + 16383) / 16384)) >>\"$pp_new.gz\" "          \
	"2>/dev/null &&\n"                                                                      \
	"pp_now=$(wc -c <\"$pp_new.gz\") && [ $pp_now -gt $pp_have ]; do pp_have=$((pp_now)); " \
	"done\n"                                                                                \
	"[ $pp_have = $pp_size ] && mkdir -m 755 \"$pp_new\" &&\n"                              \
	"(cd \"$pp_new\" && zcat | tar -xf -) <\"$pp_new.gz\" &&\n"                             \
	"{ pp_whole || { rm -rf \"$pp_dir\" && mv \"$pp_new\" \"$pp_dir\"; }; }\n"              \
	"rm -rf \"$pp_new\" \"$pp_new.gz\"; pp_whole && pp_start; pp_say unwritable; exit; }\n"

struct installer {
	struct link *link;
	const char *name, *install_dir;
	bool quiet;
	char answer[MOST_ANSWER];
	char last_words[MOST_ANSWER]; /* of a login, which may say why it gives no shell */
};

/* Frees the script. */
static void say(struct installer *installer, char *script)
{
	buffer_add(&installer->link->wire.unsent, script, strlen(script));
	free(script);
}

/* It sets no limit, as someone may be typing a password. Returns when to say so next. */
static uint64_t await_more(const struct installer *installer, uint64_t notice_at)
{
	link_wait(installer->link, NULL, 0, notice_at == UINT64_MAX ? -1 : 1000);
	if (now_ns() < notice_at)
		return notice_at;
	text_print(
		stderr,
		"powerprof: still waiting for the shell on %s. The link may be slow or cut, or a "
		"login file may be reading input; Ctrl-C gives up\n",
		installer->name);
	return UINT64_MAX;
}

/* Waits for the next marked line. The answer is empty if there is none. */
static bool hear(struct installer *installer)
{
	struct link *link = installer->link;
	struct buffer *received = &link->wire.received;
	uint64_t notice_at = now_ns() + LONG_WAIT_NS;

	installer->answer[0] = '\0';
	for (size_t noise = 0; noise + received->size < MOST_NOISE && !link->signal;) {
		uint8_t *end =
			received->size ? memchr(received->bytes, '\n', received->size) : NULL;
		const char *line = (const char *)received->bytes;
		size_t length = end ? end + 1 - received->bytes : 0;

		if (!end && link->wire.closed)
			break;
		if (!end) {
			notice_at = await_more(installer, notice_at);
			continue;
		}
		*end = '\0';
		buffer_drop(received, length);
		noise += length;
		if (starts_with(line, WIRE_MARK)) {
			snprintf(installer->answer, MOST_ANSWER, "%s", line + strlen(WIRE_MARK));
			return true;
		}
		if (*line)
			snprintf(installer->last_words, MOST_ANSWER, "%s", line);
	}
	return false;
}

static char *explain_silence(struct installer *installer)
{
	struct link *link = installer->link;

	if (*installer->last_words)
		text_print(stderr, "%s\n", installer->last_words);
	if (!link->wire.closed)
		return xasprintf("%s does not answer as a shell would", installer->name);
	link_close(link, HANG_UP_NS);
	return xasprintf("cannot get a shell on %s: %s ended with status %d%s", installer->name,
			 link_program(link), link->status,
			 link->uses_sudo && link->status != SSH_FAILED
				 ? ". -target-sudo needs a sudo there that asks for no password"
				 : "");
}

/* For the target's shell, which knows where "~" is. */
static char *quote_folder(const char *folder)
{
	bool at_home = streq(folder, "~") || starts_with(folder, "~/");
	AUTO_FREE char *quoted = shell_quote(folder + at_home);

	return xasprintf("%s%s", at_home ? "\"$HOME\"" : *folder == '/' ? "" : "\"$PWD\"/", quoted);
}

/* As m4/remote.m4 names them. NULL for what is no name, as it becomes part of a path. */
static const char *bundle_architecture(const char *machine)
{
	if (!*machine || machine[strspn(machine, "abcdefghijklmnopqrstuvwxyz0123456789_")])
		return NULL;
	if (streq(machine, "aarch64"))
		return "arm64";
	if (streq(machine, "armv7l") || streq(machine, "armv8l"))
		return "armhf";
	return list_has("i486,i586,i686", machine) ? "i386" : machine;
}

static int open_bundle(const char *architecture)
{
	AUTO_FREE char *folders =
		xasprintf("%s:" BUNDLE_DIR, secure_getenv("POWERPROF_BUNDLE_PATH") ?: "");
	const char *folder;
	int fd = -1;

	for (char *rest = folders; fd < 0 && (folder = strsep(&rest, ":"));) {
		AUTO_FREE char *path = xasprintf("%s/%s.tar.gz", folder, architecture);

		fd = *folder ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	}
	return fd;
}

static char *explain_no_bundle(const struct installer *installer, const char *architecture)
{
	if (list_has("x86_64,arm64,armhf", architecture))
		return xasprintf("%s is %s, and there is no collector for that yet. In the folder "
				 "where powerprof was built, run:\n"
				 "  make install-target-bundle ARCH=%s",
				 installer->name, architecture, architecture);
	return xasprintf("%s is %s, and there is no collector for that. Install powerprof "
			 "" PACKAGE_VERSION " there, or cross-build it and put the archive from "
			 "'make target-bundle' at " BUNDLE_DIR "/%s.tar.gz",
			 installer->name, architecture, architecture);
}

static char *judge_start(struct installer *installer, const char *architecture)
{
	const char *answer = installer->answer, *name = installer->name;
	const char *folder = installer->install_dir;

	if (streq(answer, WIRE_GREETING))
		return NULL;
	if (starts_with(answer, "protocol "))
		return xasprintf("the %s collector has %s, and this powerprof has " WIRE_GREETING
				 "; build it again with: make install-target-bundle ARCH=%s",
				 architecture, answer, architecture);
	if (streq(answer, "unwritable"))
		return xasprintf("cannot unpack the collector in %s on %s, where it needs 10 MB; "
				 "name another folder with -target-install-dir",
				 folder, name);
	if (starts_with(answer, "lacks "))
		return xasprintf("%s %s, which is needed to send it the collector", name, answer);
	if (streq(answer, "foreign"))
		return xasprintf("%s/" HOME_PREFIX "UID on %s is a link or another user's; remove "
				 "it, or name another folder with -target-install-dir",
				 folder, name);
	link_close(installer->link, HANG_UP_NS);
	if (installer->link->status == SSH_FAILED)
		return xasprintf("the connection to %s was lost", name);
	return xasprintf("the %s collector does not start on %s. If %s is mounted noexec, name "
			 "another folder with -target-install-dir",
			 architecture, name, folder);
}

static char *start_bundle(struct installer *installer, const char *architecture)
{
	AUTO_CLOSE int fd = open_bundle(architecture);
	struct stat file = { 0 };
	uint64_t identity;
	void *bytes;

	if (fd < 0)
		return explain_no_bundle(installer, architecture);
	bytes = fstat(fd, &file) || file.st_size < (off_t)sizeof(identity)
			? MAP_FAILED
			: mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes == MAP_FAILED)
		return xasprintf("the bundle %s.tar.gz is empty or unreadable", architecture);
	/* gzip ends with the checksum and the length of what it holds. */
	memcpy(&identity, (char *)bytes + file.st_size - sizeof(identity), sizeof(identity));
	say(installer, xasprintf(LOOK, (unsigned long long)le64toh(identity)));
	if (hear(installer) && streq(installer->answer, "absent")) {
		if (!installer->quiet)
			text_print(stderr, "powerprof: sending the %s collector to %s\n",
				   architecture, installer->name);
		say(installer, xasprintf(RECEIVE, (unsigned long long)file.st_size));
		if (hear(installer) && streq(installer->answer, "ready")) {
			buffer_add(&installer->link->wire.unsent, bytes, file.st_size);
			hear(installer);
		}
	}
	munmap(bytes, file.st_size);
	return judge_start(installer, architecture);
}

char *install_and_start(struct link *link, struct places places, bool quiet)
{
	const char *usual = link->address->is_android ? "/data/local/tmp" : "/tmp";
	struct installer installer = { .link = link,
				       .name = address_name(link->address),
				       .install_dir = places.install_dir ?: usual,
				       .quiet = quiet };
	AUTO_FREE char *base = quote_folder(installer.install_dir), *machine = NULL;
	AUTO_FREE char *tmp = quote_folder(places.tmp_dir ?: usual);

	/* Never from /tmp/bin, where anyone could put it. */
	say(&installer, xasprintf(SURVEY, base, tmp,
				  places.install_dir && !streq(places.install_dir, usual)
					  ? "$pp_base/bin/powerprof"
					  : "powerprof"));
	if (!hear(&installer))
		return explain_silence(&installer);
	if (!streq(installer.answer, "Linux"))
		return xasprintf("%s runs %s, which is not supported: a target must run Linux or "
				 "Android",
				 installer.name, *installer.answer ? installer.answer : "no uname");
	hear(&installer);
	machine = xstrdup(installer.answer);
	if (!hear(&installer))
		return explain_silence(&installer);
	if (streq(installer.answer, WIRE_GREETING)) {
		say(&installer, xstrdup(START_INSTALLED));
		return hear(&installer) ? NULL : explain_silence(&installer);
	}
	if (!bundle_architecture(machine))
		return xasprintf("%s gives '%s' as its architecture", installer.name, machine);
	return start_bundle(&installer, bundle_architecture(machine));
}
