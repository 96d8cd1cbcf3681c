/* SPDX-License-Identifier: GPL-2.0-only */
/* Where this kernel puts the fields of a tracepoint. */
#ifndef SDK_TRACEFS_H
#define SDK_TRACEFS_H

#include "sdk/tracepoints.h"

struct pp_layout {
	const struct pp_tracepoint *tracepoint;
	uint16_t id;
	struct pp_field {
		unsigned int offset, size;
		bool is_text, is_dynamic;
	} fields[PP_TRACEPOINT_FIELDS];
};

/* A descriptor for tracefs, also where it is not mounted; or a negative errno. */
int pp_tracefs_open(void);
int pp_layout_read(struct pp_layout *layout, int tracefs, const struct pp_tracepoint *tracepoint);
/* Fills in the hit's tracepoint, tid and fields, if it is one of these. Texts point into "raw". */
bool pp_layouts_decode(const struct pp_layout *layouts, size_t count, const char *raw, size_t size,
		       struct pp_hit *hit);

#endif
