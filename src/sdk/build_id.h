/* SPDX-License-Identifier: GPL-2.0-only */
/* What tells one build of a binary from every other. Texts are the caller's to free. */
#ifndef SDK_BUILD_ID_H
#define SDK_BUILD_ID_H

#include <libelf.h>

/* Its build-id in hexadecimal or, if it has none, a checksum of its code. NULL if it is no ELF. */
char *build_id_of(Elf *elf);
/* From a file of raw notes, such as /sys/kernel/notes; or NULL. */
char *build_id_in_notes(const char *path);

#endif
