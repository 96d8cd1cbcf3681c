// SPDX-License-Identifier: GPL-2.0-only
/* Whether a result has what a rule needs, and if not, why. */
#include "advice/cpus.h"
#include "report/caveats.h"

/* A second, less what starting and stopping may take of it. */
#define LEAST_SECONDS 0.9
#define LEAST_IDLE_CPUS 0.1

static bool was_read(const struct advice *advice, enum pp_role role)
{
	return stretch_role(advice->stretch, role).seconds > 0;
}

static bool on_any_cpu(const struct advice *advice, extent_on_cpu *figure)
{
	for (unsigned int cpu = 0; cpu < advice->catalog->cpu_end; cpu++)
		if (!isnan(figure(advice, cpu)))
			return true;
	return false;
}

static double has_governor(const struct advice *advice, unsigned int cpu)
{
	return advice_setting(advice, "governor", cpu) ? 1 : NAN;
}

/* For what a plugin gives only in some types of collection, or on some processors. */
static char *why_no_registers(const struct catalog *catalog, const char *type)
{
	const char *types = catalog_info(catalog, "types");

	if (types && !list_has(types, type) && !list_has(types, "all"))
		return xasprintf("it takes -collect %s", type);
	return catalog_provides(catalog, "residency") ? xstrdup("the processor does not count it")
						      : why_missing(catalog, "residency");
}

static char *lacks_achieved(const struct advice *advice, enum pp_role role)
{
	const struct catalog *catalog = advice->catalog;
	const struct stretch *stretch = advice->stretch;

	if (!was_read(advice, role))
		return why_no_registers(catalog, "sleep");
	/* A part of the run would get the mean of the whole, against its own requests. */
	if (streq(catalog_info(catalog, "types"), "sleep") &&
	    (stretch->from > catalog->schedule.origin || stretch->to < catalog->schedule.horizon))
		return xstrdup("-collect sleep alone gives achieved states only for a whole run");
	return NULL;
}

static char *lacks_suspend_depth(const struct devices *devices)
{
	bool any = false;

	for (size_t i = 0; i < devices->suspend_count; i++) {
		const struct pp_record *record = &devices->suspends[i];

		if (record->kind != PP_RECORD_SUSPEND_CYCLE)
			continue;
		if (record->suspend_cycle.hardware_ns)
			return NULL;
		any |= streq(record->name ?: "s2idle", "s2idle");
	}
	return any ? xstrdup("the platform does not count its time in the deepest state") : NULL;
}

static char *lacks_setting(const struct catalog *catalog, bool known, const char *otherwise)
{
	if (known)
		return NULL;
	return xstrdup(catalog_provides(catalog, "settings") ? otherwise
							     : "this result holds no settings");
}

/* "what" is a part of a trace that an imported one may lack. */
static char *lacks_traced(const struct advice *advice, const char *what)
{
	if (catalog_lacks(advice->catalog, what))
		return xasprintf("the imported file has no %s", what);
	return advice->catalog->traced_count && advice->figures.watched_s >= LEAST_SECONDS
		       ? NULL
		       : why_missing(advice->catalog, "wakeups");
}

static char *lacks_causes(const struct advice *advice)
{
	char *why = lacks_traced(advice, "sleeps") ?: lacks_traced(advice, "interrupts") ?: lacks_traced(advice, "timers");
	const struct usage *machine = &advice->figures.usage;

	if (why || machine->idle >= LEAST_IDLE_CPUS * advice->figures.watched_s)
		return why;
	return xstrdup("the CPUs hardly slept, so little could wake them");
}

static char *lacks_idle_states(const struct advice *advice)
{
	if (on_any_cpu(advice, deepest_share))
		return NULL;
	return advice->catalog->has_idle_driver ? xstrdup("it takes -collect sleep")
						: why_missing(advice->catalog, "cpuidle");
}

char *advice_lacks(const struct advice *advice, enum need need)
{
	const struct catalog *catalog = advice->catalog;

	switch (need) {
	case NEEDS_TIME:
		return advice->seconds >= LEAST_SECONDS ? NULL
							: xstrdup("under a second was measured");
	case NEEDS_SLEEPS:
		return lacks_traced(advice, "sleeps");
	case NEEDS_CAUSES:
		return lacks_causes(advice);
	case NEEDS_TASK_TIME:
		return lacks_traced(advice, "task-time") ?: lacks_traced(advice, "thread-wakeups");
	case NEEDS_EVERY_RECORD:
		return advice->figures.lost_records > 0 || catalog->damaged_places
			       ? xstrdup("records were lost")
			       : NULL;
	case NEEDS_LOAD:
		return on_any_cpu(advice, idle_share) ? NULL : xstrdup("it takes -collect sleep");
	case NEEDS_IDLE_STATES:
		return lacks_idle_states(advice);
	case NEEDS_CORE_STATES:
		return lacks_achieved(advice, PP_ROLE_CORE_STATE);
	case NEEDS_PACKAGE_STATES:
		return lacks_achieved(advice, PP_ROLE_PACKAGE_STATE);
	case NEEDS_THROTTLING:
		return was_read(advice, PP_ROLE_THROTTLED) ? NULL
							   : why_no_registers(catalog, "frequency");
	case NEEDS_DEVICES:
		return catalog_provides(catalog, "devices") ? NULL
							    : why_missing(catalog, "devices");
	case NEEDS_SUSPEND_DEPTH:
		return lacks_suspend_depth(&catalog->devices);
	case NEEDS_SETTINGS:
		return lacks_setting(catalog, catalog_provides(catalog, "settings"), NULL);
	case NEEDS_GOVERNOR:
		return lacks_setting(catalog, on_any_cpu(advice, has_governor),
				     "the kernel has no frequency driver");
	case NEEDS_LATENCY_LIMIT:
		return lacks_setting(catalog, advice_setting(advice, "latency_limit_us", 0),
				     "/dev/cpu_dma_latency could not be read; it takes root");
	}
	return NULL;
}
