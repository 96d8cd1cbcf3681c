/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a recording into records as it arrives, in pieces of any size. */
#ifndef REMOTE_UNPACKER_H
#define REMOTE_UNPACKER_H

#include "record/decode.h"
#include "remote/buffer.h"

/* Zeroed to begin with. */
struct unpacker {
	struct buffer rest;
	struct decoder *decoder;
};

/* Fails at the first damage: a connection loses nothing, so no more is to be trusted. */
bool unpacker_feed(struct unpacker *unpacker, const uint8_t *bytes, size_t size,
		   struct record_sink *sink);
void unpacker_release(struct unpacker *unpacker);

#endif
