/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SDK_HEX_H
#define SDK_HEX_H

#include "sdk/base.h"

/* Two lower-case digits a byte, as build-ids are written. The caller frees it. */
static inline char *in_hex(const void *bytes, size_t length)
{
	char *text = xcalloc(2 * length + 1, 1);

	for (size_t i = 0; i < length; i++)
		sprintf(text + 2 * i, "%02x", ((const uint8_t *)bytes)[i]);
	return text;
}

#endif
