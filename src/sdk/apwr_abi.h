/* SPDX-License-Identifier: GPL-2.0-only */
/* The interface of /dev/apwr, laid out alike for 32 and 64 bits. See apwr(4). */
#ifndef SDK_APWR_ABI_H
#define SDK_APWR_ABI_H

#include "sdk/ring_layout.h"

#include <linux/ioctl.h>
#include <powerprof/record.h>

#define APWR_ABI 1
#define APWR_DEVICE "/dev/apwr"

enum apwr_register {
	APWR_MPERF,
	APWR_APERF,
	APWR_FIRST_STATE, /* the residency counters, in the order of PP_DEEP_STATE_NAMES */
	APWR_REGISTERS = APWR_FIRST_STATE + PP_DEEP_STATES,
};

#define APWR_CYCLE_REGISTERS ((1U << APWR_FIRST_STATE) - 1)
#define APWR_STATE_REGISTERS ((1U << APWR_REGISTERS) - 1 - APWR_CYCLE_REGISTERS)

/* "abi" comes first and the size stays, so that any reader can ask any driver. */
struct apwr_info {
	__u32 abi;
	__u32 cpus;
	__u32 ring_cells;
	__u32 registers; /* a bit for each that this processor has */
	__u32 tsc_khz;
	/* The mapping starts with a struct apwr_status. Each offset is that of an array by CPU. */
	__u32 map_bytes;
	__u32 rings_offset;    /* struct shared_cpu */
	__u32 readings_offset; /* struct apwr_readings */
	__u32 cells_offset;    /* "ring_cells" of union apwr_cell */
	__u32 reserved[7];
};

struct apwr_start {
	__u32 abi;
	__u32 registers; /* those to read */
	__u32 reserved[6];
};

struct apwr_symbol {
	__u64 address;
	char name[SYMBOL_NAME_SIZE];
};

struct apwr_status {
	__u32 lost_messages;
};

/* A CPU's registers, as it last read them itself. */
struct apwr_readings {
	__u32 sequence; /* odd while they are changing */
	__u32 valid;	/* a bit for each register */
	__u64 time;
	__u64 values[APWR_REGISTERS];
} __attribute__((aligned(128)));

#define APWR_EVENT_ACHIEVED PP_EVENT_OWN

/* A sleep that reached no deep state has no such event. */
struct apwr_achieved {
	__u64 start;
	__u64 end;
	__u32 state; /* the one that was requested */
	__u8 kind;
	__u8 unused[3];
	__u64 ticks[PP_DEEP_STATES];
};

union apwr_cell {
	struct pp_event event;
	struct apwr_achieved achieved;
};

#define APWR_IOCTL_TYPE 0xbc
#define APWR_GET_INFO _IOR(APWR_IOCTL_TYPE, 0x40, struct apwr_info)
#define APWR_START _IOW(APWR_IOCTL_TYPE, 0x41, struct apwr_start)
#define APWR_READ_REGISTERS _IO(APWR_IOCTL_TYPE, 0x42)
#define APWR_NAME_SYMBOL _IOWR(APWR_IOCTL_TYPE, 0x43, struct apwr_symbol)

_Static_assert(sizeof(struct apwr_info) == 64 && sizeof(struct apwr_start) == 32 &&
		       sizeof(struct apwr_symbol) == 136 && sizeof(struct apwr_readings) == 128 &&
		       sizeof(union apwr_cell) == 48 && sizeof(struct pp_event) == 48 &&
		       sizeof(struct pp_reducer) == 160 && sizeof(struct shared_cpu) == 256 &&
		       sizeof(struct task_message) == 72 && sizeof(struct cgroup_message) == 1096 &&
		       __builtin_offsetof(struct apwr_achieved, kind) ==
			       __builtin_offsetof(struct pp_event, kind),
	       "another layout needs a new APWR_ABI");

#endif
