// SPDX-License-Identifier: GPL-2.0-only
#include "boot/init_systems.h"

#include "boot/state.h"

#include <errno.h>
#include <sys/stat.h>

#define HOOK BOOT_FOLDER "/" BOOT_HOOK
#define RUN_HOOK "/bin/sh " HOOK
#define UNITS "/etc/systemd/system"
#define WANTS UNITS "/sysinit.target.wants"
#define INITTAB "/etc/inittab"
#define RCS "/etc/init.d/rcS"
#define ANDROID_SERVICE "/etc/init/powerprof.rc"

/* Nothing is ordered after either, so no part of the boot waits for them. */
static const struct {
	const char *name, *text;
} units[] = {
	{ "powerprof-boot.service", "[Unit]\n"
				    "Description=Energy profile of this boot\n"
				    "Documentation=man:powerprof-boot(1)\n"
				    "ConditionPathExists=" BOOT_FOLDER "/" BOOT_ARMED "\n"
				    "DefaultDependencies=no\n"
				    "IgnoreOnIsolate=yes\n"
				    "Conflicts=shutdown.target\n"
				    "Before=shutdown.target\n"
				    "[Service]\n"
				    "ExecStart=-" RUN_HOOK " start\n"
				    "# Puts it first among the services that are ready to start.\n"
				    "Nice=-20\n"
				    "# Output would make it wait for the journal.\n"
				    "StandardOutput=null\n"
				    "TimeoutStopSec=5\n" },
	{ "powerprof-boot-end.service",
	  "[Unit]\n"
	  "Description=End of the energy profile of this boot\n"
	  "Documentation=man:powerprof-boot(1)\n"
	  "ConditionPathExists=" HOOK "\n"
	  "DefaultDependencies=no\n"
	  "After=default.target multi-user.target graphical.target rescue.target\n"
	  "Conflicts=shutdown.target\n"
	  "Before=shutdown.target\n"
	  "[Service]\n"
	  "ExecStart=-/bin/sh -c 'systemctl is-system-running --wait; exec " RUN_HOOK " complete'\n"
	  "StandardOutput=null\n"
	  "TimeoutStopSec=5\n" },
};

static char *cannot_change(const char *path, int error)
{
	return xasprintf("cannot change %s: %s", path, strerror(error));
}

static char *add_units(void)
{
	mkdir(WANTS, 0755);
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		AUTO_FREE char *file = xasprintf(UNITS "/%s", units[i].name);
		AUTO_FREE char *link = xasprintf(WANTS "/%s", units[i].name);
		int error = file_replace(file, units[i].text, strlen(units[i].text), DURABLY);

		if (error)
			return cannot_change(file, error);
		if (symlink(file, link) && errno != EEXIST)
			return cannot_change(link, errno);
	}
	return NULL;
}

static char *remove_units(const char *folder)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		AUTO_FREE char *file = xasprintf("%s/%s", folder, units[i].name);
		struct stat status;

		if (!lstat(file, &status) && unlink(file))
			return cannot_change(file, errno);
	}
	return NULL;
}

/* All of it, and NULL unless it is text. */
static char *read_script(const char *path)
{
	AUTO_FCLOSE FILE *file = fopen(path, "re");
	AUTO_FREE char *text = NULL;
	size_t capacity = 0;

	return file && getdelim(&text, &capacity, '\0', file) > 0 && feof(file) ? xstrdup(text)
										: NULL;
}

/* Takes our lines out of a file, and puts in "first" and "last". */
static char *edit(const char *link, const char *first, const char *last)
{
	AUTO_FREE char *path = realpath(link, NULL), *old = path ? read_script(path) : NULL;
	AUTO_FREE char *kept = xstrdup(old), *new = NULL;
	bool is_unfinished;
	int top, error;

	if (!old)
		return *first ? xasprintf("cannot read %s as text", link) : NULL;
	for (char *ours; (ours = strstr(kept, RUN_HOOK));) {
		char *before = memrchr(kept, '\n', ours - kept), *end = strchrnul(ours, '\n');

		end += !!*end;
		memmove(before ? before + 1 : kept, end, strlen(end) + 1);
	}
	top = starts_with(kept, "#!") && strchr(kept, '\n') ? (int)strcspn(kept, "\n") + 1 : 0;
	is_unfinished = *last && *kept && kept[strlen(kept) - 1] != '\n';
	new = xasprintf("%.*s%s%s%s%s", top, kept, first, kept + top, is_unfinished ? "\n" : "",
			last);
	error = streq(new, old) ? 0 : file_rewrite(path, new);
	return error ? cannot_change(path, error) : NULL;
}

/*
 * Both inits go through the table in order, and wait for each "sysinit" and "wait" entry. A script
 * in rcS.d would start later, and Debian would not run it before insserv has been told.
 */
static char *add_to_sysv_inittab(void)
{
	return edit(INITTAB, "ppb0::sysinit:" RUN_HOOK " detach\n",
		    "ppb1:12345:once:" RUN_HOOK " complete\n");
}

/* Here the first field names a terminal. */
static char *add_to_busybox_inittab(void)
{
	return edit(INITTAB, "::sysinit:" RUN_HOOK " detach\n", "::once:" RUN_HOOK " complete\n");
}

static char *add_to_rcs(void)
{
	return edit(RCS, RUN_HOOK " follow $$ || :\n", "");
}

/* It is part of the system's image, which we leave alone. */
static char *check_android_service(void)
{
	if (!access("/system" ANDROID_SERVICE, F_OK) || !access("/vendor" ANDROID_SERVICE, F_OK))
		return NULL;
	return xstrdup("Android's init has no service for powerprof yet: push powerprof.rc to "
		       "/system/etc/init, as powerprof-boot(1) describes");
}

static bool is_shell_script(const char *path)
{
	AUTO_FREE char *text = read_script(path);

	return text && (!starts_with(text, "#!") || memmem(text, strcspn(text, "\n"), "sh", 2));
}

const struct init_system *init_system_find(void)
{
	static const struct init_system android = { "Android's init", check_android_service },
					systemd = { "systemd", add_units },
					sysv = { "SysV init", add_to_sysv_inittab },
					busybox = { "BusyBox init", add_to_busybox_inittab },
					rcs = { RCS, add_to_rcs };
	AUTO_FREE char *init = realpath("/proc/1/exe", NULL), *inittab = read_script(INITTAB);

	if (is_android())
		return &android;
	if (!access("/run/systemd/system", F_OK))
		return &systemd;
	if (inittab && init && starts_with(basename(init), "busybox"))
		return &busybox;
	if (inittab)
		return strstr(inittab, ":initdefault:") ? &sysv : &busybox;
	return is_shell_script(RCS) ? &rcs : NULL;
}

char *init_remove_entries(void)
{
	return remove_units(WANTS) ?: remove_units(UNITS) ?: edit(INITTAB, "", "") ?:
							     edit(RCS, "", "");
}
