/* SPDX-License-Identifier: GPL-2.0-only */
/* uthash, with a hash that is quick on the small fixed-size keys of the hot paths. */
#ifndef SDK_HASH_H
#define SDK_HASH_H

#include "sdk/base.h"
#include "sdk/mix.h"

/* Results name a binary without a build-id by this, so it must not change. */
static inline uint64_t checksum_bytes(const void *key, size_t size)
{
	uint64_t hash = size;

	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, (const char *)key + at, MIN(size - at, sizeof(word)));
		hash = hash_mix(hash, word);
	}
	return hash;
}

/* Tables use the lowest bits, which a key's last bytes reach only after one more step. */
static inline unsigned int hash_bytes(const void *key, size_t size)
{
	return (unsigned int)hash_mix(checksum_bytes(key, size), 0);
}

#define HASH_FUNCTION(key, size, hash) ((hash) = hash_bytes(key, size))
#include <uthash.h>

/* For tables whose entries have a field named "key". */
#define hash_find(table, wanted, entry) HASH_FIND(hh, table, wanted, sizeof((entry)->key), entry)
#define hash_add(table, entry) HASH_ADD(hh, table, key, sizeof((entry)->key), entry)

#define hash_for_each(entry, table) \
	for (__typeof__(*(table)) *(entry) = (table); (entry); (entry) = (entry)->hh.next)

/* Empties a table, handing each entry to "release". */
#define hash_release(table, release)                   \
	do {                                           \
		__typeof__(table) entry_ = (table);    \
		HASH_CLEAR(hh, table);                 \
		while (entry_) {                       \
			void *next_ = entry_->hh.next; \
			release(entry_);               \
			entry_ = next_;                \
		}                                      \
	} while (0)

#endif
