// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/registers.h"

#include "sdk/perf_ring.h"

#include <errno.h>

#define PMU_DIR "/sys/bus/event_source/devices"

int pp_msr_read(struct pp_msr_files *files, int cpu, uint32_t address, uint64_t *value)
{
	struct pp_polled *file;
	ssize_t length;

	*value = 0;
	if (cpu < 0)
		return -ENXIO;
	while (files->count <= cpu)
		APPEND(files->by_cpu, files->count)->path = NULL;
	file = &files->by_cpu[cpu];
	length = file->path ? 0 : pp_polled_open(file, "/dev/cpu/%d/msr", cpu);
	length = length ?: pp_polled_read_at(file, value, sizeof(*value), address);
	return length < 0 ? (int)length : length == sizeof(*value) ? 0 : -EIO;
}

void pp_msr_close(struct pp_msr_files *files)
{
	for (int cpu = 0; cpu < files->count; cpu++)
		pp_polled_close(&files->by_cpu[cpu]);
	free(files->by_cpu);
	*files = (struct pp_msr_files){ 0 };
}

int pp_pmu_find(struct pp_pmu_event *event, const char *pmu, const char *name)
{
	AUTO_FREE char *terms = pp_read_text(PMU_DIR "/%s/events/%s", pmu, name);
	AUTO_FREE char *scale = pp_read_text(PMU_DIR "/%s/events/%s.scale", pmu, name);
	int64_t type = pp_number_or(-1, PMU_DIR "/%s/type", pmu);

	/* The PMUs that we read all have the one term, and it starts at bit 0. */
	if (type < 0 || !starts_with(terms, "event=") || strchr(terms, ','))
		return -ENOENT;
	*event = (struct pp_pmu_event){ (uint32_t)type, strtoull(terms + strlen("event="), NULL, 0),
					scale ? strtod(scale, NULL) : 1 };
	return 0;
}

void pp_pmu_cpus(struct pp_cpus *cpus, const char *pmu)
{
	AUTO_FREE char *list = pp_read_text(PMU_DIR "/%s/cpumask", pmu);

	pp_cpus_parse(cpus, list);
}

struct pp_register pp_register_of_msr(struct pp_msr_files *files, int cpu, uint32_t address)
{
	return (struct pp_register){ .cpu = cpu, .files = files, .address = address, .fd = -1 };
}

int pp_register_open_event(struct pp_register *reg, const struct pp_pmu_event *event, int cpu)
{
	struct perf_event_attr attr = { .type = event->type,
					.config = event->config,
					.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING };

	*reg = (struct pp_register){ .cpu = cpu,
				     .event = *event,
				     .fd = pp_perf_open(&attr, cpu, -1) };
	return MIN(reg->fd, 0);
}

int pp_register_read(struct pp_register *reg, uint64_t *value)
{
	struct {
		uint64_t count, time_running;
	} reading;

	if (reg->files)
		return pp_msr_read(reg->files, reg->cpu, reg->address, value);
	if (read(reg->fd, &reading, sizeof(reading)) == sizeof(reading) &&
	    reading.time_running > reg->time_running) {
		reg->time_running = reading.time_running;
		*value = reading.count;
		return 0;
	}
	/* An event stands still for good once its CPU has been offline, and only a new one counts.
	 */
	pp_register_close(reg);
	pp_register_open_event(reg, &reg->event, reg->cpu);
	*value = 0;
	return -ENXIO;
}

void pp_register_close(struct pp_register *reg)
{
	close_descriptor(&reg->fd);
	reg->fd = -1;
}
