// SPDX-License-Identifier: GPL-2.0-only
/* The energy of NVIDIA GPUs, from the library that comes with their driver. */
#include "sdk/pace.h"

#include <dlfcn.h>

#define LIBRARY "libnvidia-ml.so.1"
#define MAX_WATTS 5000
/* The driver's own figures move no faster, and a read takes milliseconds. */
#define PERIOD (100 * NS_PER_MS)
#define CATCH_UP_S 0.5
#define FIELD_POWER_INSTANT 186

/* nvmlFieldValue_t */
struct field {
	uint32_t id, scope;
	int64_t time, latency;
	int type, error;
	union {
		unsigned int number;
		uint64_t widest;
	};
};

struct gpu {
	void *device;
	int id;
	bool counts_energy; /* from Volta on */
	/* At the last reading, whose time is 0 if it failed. */
	uint64_t time;
	unsigned long long counter;
	double millijoules, milliwatts;
};

/* Each function returns 0 on success. A device is an opaque pointer. */
struct nvml {
	void *library;
	bool initialized;
	int (*init)(void);
	int (*shutdown)(void);
	const char *(*error_text)(int error);
	int (*count)(unsigned int *count);
	int (*device)(unsigned int index, void **device);
	int (*millijoules)(void *device, unsigned long long *energy);
	int (*milliwatts)(void *device, unsigned int *power);
	int (*fields)(void *device, int count, struct field *fields);
	struct gpu *gpus;
	size_t gpu_count;
	uint64_t last_read;
};

static bool load_functions(struct nvml *self)
{
	self->init = dlsym(self->library, "nvmlInit_v2");
	self->shutdown = dlsym(self->library, "nvmlShutdown");
	self->error_text = dlsym(self->library, "nvmlErrorString");
	self->count = dlsym(self->library, "nvmlDeviceGetCount_v2");
	self->device = dlsym(self->library, "nvmlDeviceGetHandleByIndex_v2");
	self->millijoules = dlsym(self->library, "nvmlDeviceGetTotalEnergyConsumption");
	self->milliwatts = dlsym(self->library, "nvmlDeviceGetPowerUsage");
	self->fields = dlsym(self->library, "nvmlDeviceGetFieldValues");
	return self->init && self->shutdown && self->error_text && self->count && self->device &&
	       self->milliwatts;
}

/* The plain reading is a mean over the last second on newer GPUs. */
static bool read_power(const struct nvml *self, const struct gpu *gpu, unsigned int *milliwatts)
{
	struct field field = { .id = FIELD_POWER_INSTANT };

	if (!self->fields || self->fields(gpu->device, 1, &field) || field.error)
		return !self->milliwatts(gpu->device, milliwatts);
	*milliwatts = field.number;
	return true;
}

/*
 * The counter moves in steps of up to PERIOD, so alone it gives a short time nothing or a whole
 * step. The power is added up instead, and pulled to within a step of the counter: gently, but at
 * an edge all the way.
 */
static void follow_counter(struct gpu *gpu, double milliwatts, double seconds, bool at_edge)
{
	double counter = (double)gpu->counter;
	double step = MAX(gpu->milliwatts, milliwatts) * to_seconds(PERIOD);
	double sum = gpu->millijoules + (gpu->milliwatts + milliwatts) / 2 * seconds;
	double possible = MIN(MAX(sum, counter - step), counter + step);
	double pull = at_edge ? 1 : MIN(seconds / CATCH_UP_S, 1);

	gpu->millijoules = MAX(gpu->millijoules, sum + (possible - sum) * pull);
}

static bool read_energy(const struct nvml *self, struct gpu *gpu, bool at_edge)
{
	unsigned long long before = gpu->counter;
	unsigned int milliwatts;
	uint64_t now;

	/* It starts again when the driver is loaded anew. */
	if (self->millijoules(gpu->device, &gpu->counter) || gpu->counter < before) {
		gpu->time = 0;
		return false;
	}
	/* Without it, the counter alone pulls. */
	if (!read_power(self, gpu, &milliwatts))
		milliwatts = 0;
	now = now_ns();
	if (gpu->time)
		follow_counter(gpu, milliwatts, to_seconds(now - gpu->time), at_edge);
	else
		gpu->millijoules = (double)gpu->counter;
	gpu->milliwatts = milliwatts;
	gpu->time = now;
	return true;
}

static void add_gpu(struct pp_host *host, unsigned int index)
{
	AUTO_FREE char *name = xasprintf("gpu-%u", index);
	struct nvml *self = host->state;
	struct gpu gpu = { 0 };
	unsigned int milliwatts;

	if (self->device(index, &gpu.device))
		return;
	gpu.counts_energy = self->millijoules && !self->millijoules(gpu.device, &gpu.counter);
	if (!gpu.counts_energy && !read_power(self, &gpu, &milliwatts))
		return;
	gpu.id = host->add_counter(
		host, &(struct pp_counter){ .name = name,
					    .role = PP_ROLE_ENERGY,
					    .scale = 1e-3,
					    .max_rate = MAX_WATTS,
					    .flags = gpu.counts_energy ? 0 : PP_COUNTER_LEVEL });
	*APPEND(self->gpus, self->gpu_count) = gpu;
}

static int probe(struct pp_host *host)
{
	struct nvml *self = host->state;
	unsigned int count = 0;
	int error;

	self->library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
	if (!self->library || !load_functions(self))
		return host->refuse(host, "no usable " LIBRARY,
				    "with an NVIDIA GPU, install its driver");
	error = self->init();
	self->initialized = !error;
	error = error ?: self->count(&count);
	if (error)
		return host->refuse(host, self->error_text(error),
				    "check the driver with nvidia-smi");
	for (unsigned int i = 0; i < count; i++)
		add_gpu(host, i);
	return self->gpu_count ? 0 : host->refuse(host, "no GPU reports its energy or power", NULL);
}

static void sample(struct pp_host *host, const struct pp_moment *moment)
{
	struct nvml *self = host->state;

	if (!pp_is_due(&self->last_read, moment, PERIOD))
		return;
	for (struct gpu *gpu = self->gpus; gpu < self->gpus + self->gpu_count; gpu++) {
		unsigned int milliwatts;

		if (gpu->counts_energy && read_energy(self, gpu, moment->edge))
			host->update(host, gpu->id, (uint64_t)gpu->millijoules);
		else if (!gpu->counts_energy && read_power(self, gpu, &milliwatts))
			host->update(host, gpu->id, milliwatts);
		else
			host->fail(host, gpu->id);
	}
}

/* The library stays loaded, as it may have threads of its own. */
static void stop(struct pp_host *host)
{
	struct nvml *self = host->state;

	if (self->initialized)
		self->shutdown();
	free(self->gpus);
}

/* Only for "energy": opening the library powers a sleeping GPU up. */
PP_PLUGIN(.name = "nvml", .provides = "energy", .types = PP_COLLECT_ENERGY, .priority = 100,
	  .state_size = sizeof(struct nvml), .probe = probe, .sample = sample, .stop = stop);
