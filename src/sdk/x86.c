// SPDX-License-Identifier: GPL-2.0-only
#include "sdk/x86.h"

#include "sdk/base.h"

#define MAX_MODELS 28

/* Intel only. A model number means nothing without its family. */
static const struct {
	unsigned int quirks;
	uint8_t family;
	uint8_t models[MAX_MODELS];
} exceptions[] = {
	{ PP_X86_DRAM_FIXED_UNIT, 6, { 0x3f, 0x4f, 0x55, 0x56, 0x57, 0x6a, 0x6c, 0x85 } },
	{ PP_X86_DRAM_WAS_FIXED | PP_X86_PSYS_JOULES, 6, { 0x8f, 0xcf } },
	{ PP_X86_PSYS_UNKNOWN_UNIT, 6, { 0xad, 0xae } },
	{ PP_X86_UNIT_MICROJOULES, 6, { 0x37, 0x4a, 0x4c, 0x5a } },
	{ PP_X86_NO_RAPL, 19, { 0x01 } },
	{ PP_X86_RAPL_PER_DIE, 6, { 0x55 } },
	{ PP_X86_XEON_PHI, 6, { 0x57, 0x85 } },
	{ PP_X86_PACKAGE_C6_MOVED, 6, { 0x37, 0x4c, 0x4d, 0x75 } },
	{ PP_X86_SLOW_PACKAGE_COUNTERS, 6, { 0x1c, 0x26 } },
	{ PP_X86_MPERF_AT_BASE, 6, { 0x96, 0x9c, 0xbe } },
	{ PP_X86_REASONS_HASWELL, 6, { 0x3c, 0x45, 0x46 } },
	{ PP_X86_MPERF_AT_BASE | PP_X86_REASONS_SKYLAKE,
	  6,
	  { 0x4e, 0x5e, 0x66, 0x7d, 0x7e, 0x8a, 0x8c, 0x8d, 0x8e, 0x97, 0x9a, 0x9d, 0x9e,
	    0xa5, 0xa6, 0xa7, 0xaa, 0xac, 0xb5, 0xb7, 0xba, 0xbd, 0xbf, 0xc5, 0xc6, 0xcc } },
};

static void read_cpuinfo(struct pp_x86 *cpu)
{
	AUTO_FCLOSE FILE *file = fopen("/proc/cpuinfo", "re");
	char line[128];

	/* These come first, and reading on would have the kernel describe every CPU. */
	while (file && fgets(line, sizeof(line), file) && !starts_with(line, "model name") &&
	       *line != '\n') {
		const char *value = strchr(line, ':');

		if (!value)
			continue;
		if (starts_with(line, "vendor_id") && strstr(value, "GenuineIntel"))
			cpu->vendor = PP_VENDOR_INTEL;
		else if (starts_with(line, "vendor_id") &&
			 (strstr(value, "AMD") || strstr(value, "Hygon")))
			cpu->vendor = PP_VENDOR_AMD;
		else if (starts_with(line, "cpu family"))
			cpu->family = strtoul(value + 1, NULL, 10);
		else if (starts_with(line, "model"))
			cpu->model = strtoul(value + 1, NULL, 10);
	}
}

struct pp_x86 pp_x86_identify(void)
{
	struct pp_x86 cpu = { 0 };

	read_cpuinfo(&cpu);
	for (size_t i = 0; cpu.vendor == PP_VENDOR_INTEL && i < ARRAY_SIZE(exceptions); i++)
		if (cpu.family == exceptions[i].family && cpu.model && cpu.model <= UINT8_MAX &&
		    memchr(exceptions[i].models, (int)cpu.model, MAX_MODELS))
			cpu.quirks |= exceptions[i].quirks;
	return cpu;
}
