// SPDX-License-Identifier: GPL-2.0-only
/* The perf PMUs "power", "cstate_core" and "cstate_pkg", with the real ones' event numbers. */
#include <linux/module.h>
#include <linux/perf_event.h>

#include "board.h"

#define MAX_EVENTS 5
#define FILES_PER_EVENT 3 /* the event, its unit and its scale */
#define JOULES_PER_COUNT "2.3283064365386962890625e-10"

static bool pmu;
module_param(pmu, bool, 0444);

struct board_event {
	const char *name;
	unsigned int config;
	unsigned int source; /* a domain, core state or package state */
};

struct board_pmu {
	const char *name;
	bool per_core;
	bool is_energy;
	u64 (*count)(const struct board *board, unsigned int cpu, unsigned int source);
	struct board_event events[MAX_EVENTS + 1];

	struct pmu pmu;
	struct attribute *event_files[MAX_EVENTS * FILES_PER_EVENT + 1];
	struct attribute_group event_group;
	const struct attribute_group *groups[4];
};

static u64 count_energy(const struct board *board, unsigned int cpu, unsigned int domain)
{
	return rapl_perf_count(board, domain);
}

static u64 count_core_state(const struct board *board, unsigned int cpu, unsigned int state)
{
	return tsc_ticks(core_achieved_ns(&board->cpus[cpu], state));
}

static u64 count_package_state(const struct board *board, unsigned int cpu, unsigned int state)
{
	return tsc_ticks(package_achieved_ns(board, state));
}

static struct board_pmu pmus[] = {
	{
		.name = "power",
		.is_energy = true,
		.count = count_energy,
		.events = {
			{ "energy-cores", 1, DOMAIN_CORE },
			{ "energy-pkg", 2, DOMAIN_PACKAGE },
			{ "energy-ram", 3, DOMAIN_DRAM },
			{ "energy-gpu", 4, DOMAIN_UNCORE },
			{ "energy-psys", 5, DOMAIN_PSYS },
		},
	},
	{
		.name = "cstate_core",
		.per_core = true,
		.count = count_core_state,
		.events = {
			{ "c3-residency", 1, STATE_C3 },
			{ "c6-residency", 2, STATE_C6 },
		},
	},
	{
		.name = "cstate_pkg",
		.count = count_package_state,
		.events = {
			{ "c2-residency", 0, PACKAGE_C2 },
			{ "c3-residency", 1, PACKAGE_C3 },
			{ "c6-residency", 2, PACKAGE_C6 },
		},
	},
};

static struct board_pmu *to_board_pmu(struct pmu *base)
{
	return container_of(base, struct board_pmu, pmu);
}

static bool is_offered(const struct board_pmu *owner, const struct board_event *event)
{
	return !owner->is_energy || rapl_counts(event->source);
}

static int event_init(struct perf_event *event)
{
	const struct board_pmu *owner = to_board_pmu(event->pmu);
	const struct board_event *known;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (event->cpu < 0 || event->attr.sample_period)
		return -EINVAL;
	if (!owner->per_core) {
		event->cpu = 0;
		event->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	}
	for (known = owner->events; known->name; known++) {
		if (known->config == event->attr.config && is_offered(owner, known)) {
			event->hw.config = known->source;
			return 0;
		}
	}
	return -EINVAL;
}

static u64 current_count(struct perf_event *event)
{
	unsigned long flags;
	struct board *board = board_lock(&flags);
	struct board_cpu *cpu = &board->cpus[smp_processor_id()];
	u64 count = to_board_pmu(event->pmu)->count(board, event->cpu, event->hw.config);

	cpu->reads++;
	/* Another CPU's request arrives by interrupt, or is picked up by the idle loop. */
	cpu->remote_reads += in_hardirq() || is_idle_task(current);
	board_unlock(flags);
	return count;
}

static void event_read(struct perf_event *event)
{
	u64 count;

	if (event->hw.state & PERF_HES_STOPPED)
		return;
	count = current_count(event);
	local64_add(count - local64_xchg(&event->hw.prev_count, count), &event->count);
}

static void event_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, current_count(event));
	event->hw.state = 0;
}

static void event_stop(struct perf_event *event, int flags)
{
	event_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int event_add(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		event_start(event, flags);
	return 0;
}

static ssize_t cpumask_show(struct device *device, struct device_attribute *file, char *page)
{
	const struct board_pmu *owner = to_board_pmu(dev_get_drvdata(device));

	return cpumap_print_to_pagebuf(true, page,
				       owner->per_core ? cpu_online_mask : cpumask_of(0));
}
static DEVICE_ATTR_RO(cpumask);
static struct attribute *top_files[] = { &dev_attr_cpumask.attr, NULL };
static const struct attribute_group top_group = { .attrs = top_files };

PMU_FORMAT_ATTR(event, "config:0-7");
static struct attribute *format_files[] = { &format_attr_event.attr, NULL };
static const struct attribute_group format_group = { .name = "format", .attrs = format_files };

static struct attribute *new_event_file(const char *event, const char *suffix, const char *text)
{
	const gfp_t must_succeed = GFP_KERNEL | __GFP_NOFAIL;
	struct perf_pmu_events_attr *file = kzalloc(sizeof(*file), must_succeed);

	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = kasprintf(must_succeed, "%s%s", event, suffix);
	file->attr.attr.mode = 0444;
	file->attr.show = perf_event_sysfs_show;
	file->event_str = kstrdup(text, must_succeed);
	return &file->attr.attr;
}

static void describe_events(struct board_pmu *owner)
{
	struct attribute **file = owner->event_files;
	const struct board_event *event;
	char encoding[sizeof("event=0x00")];

	for (event = owner->events; event->name; event++) {
		if (!is_offered(owner, event))
			continue;
		snprintf(encoding, sizeof(encoding), "event=0x%02x", (u8)event->config);
		*file++ = new_event_file(event->name, "", encoding);
		if (owner->is_energy) {
			*file++ = new_event_file(event->name, ".unit", "Joules");
			*file++ = new_event_file(event->name, ".scale", JOULES_PER_COUNT);
		}
	}
	owner->event_group.name = "events";
	owner->event_group.attrs = owner->event_files;
}

static int register_pmu(struct board_pmu *owner)
{
	describe_events(owner);
	owner->groups[0] = &top_group;
	owner->groups[1] = &format_group;
	owner->groups[2] = &owner->event_group;
	owner->pmu = (struct pmu){
		.module = THIS_MODULE,
		.attr_groups = owner->groups,
		.task_ctx_nr = perf_invalid_context,
		.capabilities = PERF_PMU_CAP_NO_INTERRUPT | PERF_PMU_CAP_NO_EXCLUDE,
		.event_init = event_init,
		.add = event_add,
		.del = event_stop,
		.start = event_start,
		.stop = event_stop,
		.read = event_read,
	};
	return perf_pmu_register(&owner->pmu, owner->name, -1);
}

int pmu_init(void)
{
	unsigned int i;
	int err = 0;

	if (!pmu)
		return 0;
	for (i = 0; i < ARRAY_SIZE(pmus) && !err; i++)
		if (pmus[i].is_energy || !board_is_amd())
			err = register_pmu(&pmus[i]);
	return err;
}
