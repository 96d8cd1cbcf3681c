// SPDX-License-Identifier: GPL-2.0-only
/* All the cores sleep deeply and their package does not, so something else holds it up. */
#include "advice/cpus.h"
#include "advice/devices.h"

#define LEVEL 6
#define LEAST_CORES_SHARE 0.5
#define MOST_ACHIEVED_OF_POSSIBLE 0.25
#define MOST_NAMED 6

static bool is_first(const struct catalog *catalog, unsigned int cpu, bool of_package)
{
	for (unsigned int other = 0; other < cpu; other++)
		if (catalog->cpus[other].known &&
		    (of_package ? catalog->cpus[other].package == catalog->cpus[cpu].package
				: share_a_core(catalog, cpu, other)))
			return false;
	return catalog->cpus[cpu].known;
}

/* However their sleeps fell, they overlapped for at least this share of the time. */
static double all_cores_share(const struct advice *advice, int package)
{
	const struct catalog *catalog = advice->catalog;
	double share = 1;

	for (unsigned int cpu = 0; cpu < catalog->cpu_end; cpu++)
		if (catalog->cpus[cpu].package == package && is_first(catalog, cpu, false))
			share -= 1 - achieved_share(advice, PP_ROLE_CORE_STATE, cpu, LEVEL);
	return share;
}

static char *name_suspects(const struct advice *advice)
{
	AUTO_FREE char *names = NULL;
	size_t count = 0;

	hash_for_each(device, advice->catalog->devices.devices) {
		AUTO_FREE char *name = NULL;

		if (!device_never_suspended(advice, device) || ++count > MOST_NAMED)
			continue;
		name = xasprintf("%s (%s)", device->name, device->driver);
		append_text(&names, ", ", name);
	}
	if (!count)
		return xstrdup("");
	return xasprintf(" These devices never suspended: %s%s.", names,
			 count > MOST_NAMED ? " and others" : "");
}

static void check_package(struct advice *advice, int package)
{
	double possible = all_cores_share(advice, package);
	double achieved = achieved_share(advice, PP_ROLE_PACKAGE_STATE, package, LEVEL);
	AUTO_FREE char *suspects = NULL;

	if (!(possible >= LEAST_CORES_SHARE && achieved < MOST_ACHIEVED_OF_POSSIBLE * possible))
		return;
	suspects = name_suspects(advice);
	advice_add(
		advice,
		(struct finding){
			30 + 45 * (possible - achieved),
			xasprintf("A device or the firmware keeps package %d out of deep idle",
				  package),
			xasprintf("All its cores were in C6 or deeper together for at least %.0f%% "
				  "of the time, and the package in PC6 or deeper for %.0f%%.%s",
				  100 * possible, 100 * achieved, suspects),
			xasprintf("%sLet each device suspend, and look for a PCIe link with ASPM "
				  "disabled, a display that is on, and a package C-state limit in "
				  "the firmware's setup.",
				  catalog_provides(advice->catalog, "devices")
					  ? ""
					  : "-collect all names the devices that stay active. "),
			xstrdup("sudo lspci -vv | grep -E '^[0-9a-f]|LnkCtl:'") });
}

static void check(struct advice *advice)
{
	for (unsigned int cpu = 0; cpu < advice->catalog->cpu_end; cpu++)
		if (is_first(advice->catalog, cpu, true))
			check_package(advice, advice->catalog->cpus[cpu].package);
}

const struct rule package_device_rule = { "package-device",
					  NEEDS_TIME | NEEDS_CORE_STATES | NEEDS_PACKAGE_STATES,
					  check };
