/* SPDX-License-Identifier: GPL-2.0-only */
/* Which x86 processor this is, and the ways in which its registers differ from the usual. */
#ifndef SDK_X86_H
#define SDK_X86_H

enum pp_vendor {
	PP_VENDOR_OTHER,
	PP_VENDOR_INTEL,
	PP_VENDOR_AMD, /* and Hygon */
};

enum {
	PP_X86_DRAM_FIXED_UNIT = 1 << 0, /* 2^-16 J, whatever the unit register says */
	PP_X86_DRAM_WAS_FIXED = 1 << 1,	 /* it is not, but kernels before 6.0 or so assume it is */
	PP_X86_PSYS_JOULES = 1 << 2,
	PP_X86_PSYS_UNKNOWN_UNIT = 1 << 3,
	PP_X86_UNIT_MICROJOULES = 1 << 4, /* 2^n microjoules, not 2^-n joules */
	PP_X86_NO_RAPL = 1 << 5,
	PP_X86_RAPL_PER_DIE = 1 << 6,
	PP_X86_MPERF_AT_BASE = 1 << 7, /* it ticks at the base frequency, not the TSC's */
	PP_X86_XEON_PHI = 1 << 8,
	PP_X86_PACKAGE_C6_MOVED = 1 << 9,
	PP_X86_SLOW_PACKAGE_COUNTERS = 1 << 10,
	PP_X86_REASONS_HASWELL = 1 << 11,
	PP_X86_REASONS_SKYLAKE = 1 << 12,
};

struct pp_x86 {
	enum pp_vendor vendor;
	unsigned int family, model;
	unsigned int quirks;
};

struct pp_x86 pp_x86_identify(void);

#endif
