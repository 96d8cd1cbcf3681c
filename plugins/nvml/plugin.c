// SPDX-License-Identifier: GPL-2.0-only
/* The energy of NVIDIA GPUs, from the library that comes with their driver. */
#include "sdk/pace.h"

#include <dlfcn.h>

#define LIBRARY "libnvidia-ml.so.1"
#define MAX_WATTS 5000
/* The driver's own figures move no faster, and a read takes milliseconds. */
#define PERIOD (100 * NS_PER_MS)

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
	struct gpu {
		void *device;
		int id;
		bool by_power; /* GPUs before Volta count no energy */
	} * gpus;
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
	return self->init && self->shutdown && self->error_text && self->count && self->device &&
	       self->milliwatts;
}

static bool read_gpu(const struct nvml *self, const struct gpu *gpu, uint64_t *value)
{
	unsigned long long energy = 0;
	unsigned int power = 0;
	bool done = gpu->by_power ? !self->milliwatts(gpu->device, &power)
				  : self->millijoules && !self->millijoules(gpu->device, &energy);

	*value = gpu->by_power ? power : energy;
	return done;
}

static void add_gpu(struct pp_host *host, unsigned int index)
{
	AUTO_FREE char *name = xasprintf("gpu-%u", index);
	struct nvml *self = host->state;
	struct gpu gpu = { 0 };
	uint64_t value;

	if (self->device(index, &gpu.device))
		return;
	gpu.by_power = !read_gpu(self, &gpu, &value);
	if (gpu.by_power && !read_gpu(self, &gpu, &value))
		return;
	gpu.id = host->add_counter(
		host, &(struct pp_counter){ .name = name,
					    .role = PP_ROLE_ENERGY,
					    .scale = 1e-3,
					    .max_rate = MAX_WATTS,
					    .flags = gpu.by_power ? PP_COUNTER_LEVEL : 0 });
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
	for (size_t i = 0; i < self->gpu_count; i++) {
		uint64_t value;

		if (read_gpu(self, &self->gpus[i], &value))
			host->update(host, self->gpus[i].id, value);
		else
			host->fail(host, self->gpus[i].id);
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
