/* SPDX-License-Identifier: GPL-2.0-only */
/* Unpacks one chunk's payload into records. */
#ifndef RECORD_DECODE_H
#define RECORD_DECODE_H

#include "record/format.h"

struct decoder;

struct decoder *decoder_new(void);
void decoder_free(struct decoder *decoder);
/* Fails on a damaged payload. One whose checksums are wrong gives no records at all. */
bool decode_payload(struct decoder *decoder, const uint8_t *payload, size_t size,
		    struct record_sink *sink);

#endif
