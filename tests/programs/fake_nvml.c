// SPDX-License-Identifier: GPL-2.0-only
/* Stands in for NVIDIA's library: a GPU that counts 250 W of energy, and an old one that draws 40.
 */
#include "sdk/base.h"

#define NOT_SUPPORTED 3
#define EXPORT(type, name, ...) \
	type name(__VA_ARGS__); \
	type name(__VA_ARGS__)

static char gpus[2];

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
	*millijoules = 250 * now_ns() / NS_PER_MS;
	return device == &gpus[0] ? 0 : NOT_SUPPORTED;
}

EXPORT(int, nvmlDeviceGetPowerUsage, void *device, unsigned int *milliwatts)
{
	*milliwatts = device == &gpus[0] ? 1 : 40000;
	return 0;
}
