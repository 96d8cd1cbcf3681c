// SPDX-License-Identifier: GPL-2.0-only
#include "boot/hook.h"

#include "boot/state.h"
#include "sdk/shell.h"
#include "sdk/sysfs.h"

static const char body[] =
	"is_armed() { [ -e $folder/" BOOT_ARMED " ]; }\n"
	"\n"
	"start() {\n"
	"	tries=6000\n"
	"	until [ -d /proc/self ] && [ -d /sys/kernel ] && [ -x \"$program\" ]; do\n"
	"		is_armed && [ $((tries -= 1)) -gt 0 ] || return 0\n"
	"		sleep 0.1 2>/dev/null || sleep 1\n"
	"	done\n"
	"	is_armed || return 0\n"
	"	for driver in $drivers; do modprobe -q -b $driver; done 2>/dev/null\n"
	"	collect\n"
	"}\n"
	"\n"
	"finish() {\n"
	"	\"$program\" -boot complete 2>/dev/null && return\n"
	"	is_armed || return 0\n"
	"	{\n"
	"		printf 'failed: %s was gone at boot, or did not run' \"$program\" \\\n"
	"			>$folder/" BOOT_OUTCOME "\n"
	"		rm $folder/" BOOT_ARMED "\n"
	"	} 2>/dev/null\n"
	"}\n"
	"\n"
	"umask 022\n"
	"trap '' HUP\n"
	"case $1 in\n"
	"start) start ;;\n"
	"detach) start & ;;\n"
	"follow) start & { while kill -0 \"$2\"; do sleep 1; done 2>/dev/null; finish; } & ;;\n"
	"complete) finish ;;\n"
	"esac\n"
	"exit 0\n";

/* Sources are found once, at the start, and udev would load their drivers only after that. */
static char *drivers_in_use(void)
{
	static const char *const drivers[] = {
		"apwr",	    "msr",     "intel_rapl_msr", "rapl",       "intel_cstate",
		"coretemp", "k10temp", "acpi_cpufreq",	 "cpufreq_dt", "battery",
	};
	char *names = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		AUTO_FREE char *state = pp_read_text("/sys/module/%s/initstate", drivers[i]);

		if (state)
			append_text(&names, " ", drivers[i]);
	}
	return names;
}

int hook_write(const char *program, const char *options, const struct user *owner)
{
	AUTO_FREE char *folder = boot_path(""), *path = boot_path(BOOT_HOOK);
	AUTO_FREE char *quoted = shell_quote(program), *drivers = drivers_in_use();
	AUTO_FREE char *plugins = shell_quote(secure_getenv("POWERPROF_PLUGIN_PATH") ?: "");
	AUTO_FREE char *script = xasprintf(
		"# Written by powerprof -boot enable. See powerprof-boot(1).\n"
		"folder=%s\nprogram=%s\ndrivers='%s'\n\n"
		"collect() {\n"
		"	export SUDO_UID=%u SUDO_GID=%u POWERPROF_PLUGIN_PATH=%s\n"
		"	exec \"$program\" -boot start %s\n"
		"}\n\n%s",
		folder, quoted, drivers ?: "", owner->uid, owner->gid, plugins, options, body);

	return file_replace(path, script, strlen(script), DURABLY);
}
