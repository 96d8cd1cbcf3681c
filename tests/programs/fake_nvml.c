// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stands in for NVIDIA's library. The first GPU draws 250 W. The second is an old one that counts
 * no energy and draws 40. The third draws 250 W too, but its power reads half of that.
 */
#include "sdk/base.h"

#define NOT_SUPPORTED 3
/* A little less than between two readings, so that some of those see two steps. */
#define STEP_MS 90
#define EXPORT(type, name, ...) \
	type name(__VA_ARGS__); \
	type name(__VA_ARGS__)

static char gpus[3];

EXPORT(int, nvmlInit_v2, void)
{
	return 0;
}

EXPORT(int, nvmlShutdown, void)
{
	return 0;
}

EXPORT(const char *, nvmlErrorString, int error)
{
	return error ? "Not Supported" : "Success";
}

EXPORT(int, nvmlDeviceGetCount_v2, unsigned int *count)
{
	*count = sizeof(gpus);
	return 0;
}

EXPORT(int, nvmlDeviceGetHandleByIndex_v2, unsigned int index, void **device)
{
	*device = &gpus[index];
	return 0;
}

EXPORT(int, nvmlDeviceGetTotalEnergyConsumption, void *device, unsigned long long *millijoules)
{
	*millijoules = 250 * (now_ns() / NS_PER_MS / STEP_MS * STEP_MS);
	return device == &gpus[1] ? NOT_SUPPORTED : 0;
}

/* On the first, it is a mean that has yet to rise. */
EXPORT(int, nvmlDeviceGetPowerUsage, void *device, unsigned int *milliwatts)
{
	*milliwatts = device == &gpus[0] ? 1 : device == &gpus[1] ? 40000 : 125000;
	return 0;
}

/* As 32-bit words, a field has its number first, its error in word 7 and its value in word 8. */
EXPORT(int, nvmlDeviceGetFieldValues, void *device, int count, uint32_t *field)
{
	field[7] = count == 1 && device == &gpus[0] && field[0] == 186 ? 0 : NOT_SUPPORTED;
	field[8] = 250000;
	return 0;
}
